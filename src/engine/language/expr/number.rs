//! This module implements the operations on a [`Number`], which is a constant plus multiples of quantities of the board
//! or the game.
//!
//! It also rewrites comparisons of numbers into the special forms of [`Expr`] for which the scan has shortcuts.
//!
//! A number is *unknown* where it asks about a ply that the game lacks. So is any sum or product with it, and
//! no comparison with it holds.
//!
//! A *real* number may have fractions. It has a single term, with the weight 1 or -1, whose value is the integer of a
//! [`Real`]. So it is negated, compared and maximised exactly as a whole number is.

use shakmaty::Role;

use super::{
    Comparison, Expr, HeaderNumber, HeaderSum, HeaderTest, Level, Number, Op, OtherPly, PlyMeasure, Quantity,
    Set, Tally, TimeOp,
};
use crate::chess::{PieceSet, absent_cost};
use crate::real::Real;
use crate::tablebases::Tablebases;

impl From<Quantity> for Number {
    fn from(quantity: Quantity) -> Number {
        Number { terms: vec![(1, quantity)], constant: 0 }
    }
}

impl Number {
    /// Gives the condition of its first term that is a `Count`, a `Longest` or a `FirstPly`.
    pub fn measured_plies(&self) -> Option<&Expr> {
        self.terms.iter().find_map(|(_, quantity)| {
            if let Quantity::OfPlies(_, plies) = quantity { Some(plies) } else { None }
        })
    }

    /// Returns a constant.
    pub fn plain(constant: i64) -> Number {
        Number { terms: Vec::new(), constant }
    }

    /// Returns the value of a constant, or `None` if the number has other terms.
    pub fn as_plain(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Returns whether the number may have fractions.
    pub fn is_real(&self) -> bool {
        match &self.terms[..] {
            [(_, Quantity::Column(_) | Quantity::Fraction(_) | Quantity::Arithmetic(..))] => true,
            [(_, Quantity::At(_, number) | Quantity::Max(number))] => number.is_real(),
            _ => false,
        }
    }

    /// Returns the value of a constant, whole or not, or `None` if the number is no constant.
    pub fn as_real_constant(&self) -> Option<Real> {
        match self.terms[..] {
            [(sign, Quantity::Fraction(value))] => Some(Real(sign * value.0)),
            _ => Some(Real::from_float(self.as_plain()? as f64)),
        }
    }

    /// Builds the condition `self op bound` for a real number.
    pub fn compared_with_real(self, op: Op, bound: Real) -> Expr {
        Number { constant: -bound.0, ..self }.compared_with_zero(op)
    }

    #[must_use]
    pub fn negated(self) -> Number {
        let terms = self.terms.into_iter().map(|(weight, quantity)| (-weight, quantity)).collect();
        Number { terms, constant: self.constant.saturating_neg() }
    }

    pub fn level(&self) -> Level {
        let varies = |(_, quantity): &(i64, Quantity)| match quantity {
            Quantity::Size(_) | Quantity::LegalMoves | Quantity::At(OtherPly::Prev | OtherPly::Next, _) => {
                true
            }
            Quantity::Distance(_) | Quantity::Probe(..) | Quantity::Column(_) => true,
            Quantity::Product(a, b) | Quantity::Arithmetic(_, a, b) => {
                a.level() == Level::Position || b.level() == Level::Position
            }
            Quantity::At(OtherPly::Ply(_) | OtherPly::End, _)
            | Quantity::OfPlies(..)
            | Quantity::Max(_)
            | Quantity::Fraction(_)
            | Quantity::Header(_) => false,
        };
        if self.terms.iter().any(varies) { Level::Position } else { Level::Game }
    }

    /// Returns an upper bound on the absolute value of a whole number.
    pub fn magnitude(&self) -> u64 {
        let bound = |quantity: &Quantity| match quantity {
            Quantity::Size(_) => 64,
            Quantity::LegalMoves => 256,
            Quantity::Distance(_) => 2 * 64 * u64::from(absent_cost(Role::Queen)),
            Quantity::Header(number) => 1 << number.bits(),
            Quantity::Product(a, b) => a.magnitude().saturating_mul(b.magnitude()),
            Quantity::At(_, number) | Quantity::Max(number) => number.magnitude(),
            Quantity::OfPlies(..) | Quantity::Probe(..) => 1 << 16,
            Quantity::Column(_) | Quantity::Fraction(_) | Quantity::Arithmetic(..) => u64::MAX,
        };
        let terms =
            self.terms.iter().map(|(weight, quantity)| weight.unsigned_abs().saturating_mul(bound(quantity)));
        terms.fold(self.constant.unsigned_abs(), u64::saturating_add)
    }

    /// Returns the terms as a tally, if they are all sizes of sets.
    fn tally(&self) -> Option<Tally> {
        let size = |(weight, quantity): &(i64, Quantity)| match quantity {
            Quantity::Size(set) => Some((*weight, set.clone())),
            _ => None,
        };
        self.terms.iter().map(size).collect()
    }

    /// Builds the condition `self op 0`, if possible in a form for which the scan has a shortcut.
    pub fn compared_with_zero(self, op: Op) -> Expr {
        let comparison = Comparison::new(op, self.constant.saturating_neg());
        if let Some(tally) = self.tally() {
            return Expr::compare(tally, comparison);
        }
        // For `>` and `>=`, this is the least value that passes.
        let least = matches!(op, Op::Greater | Op::AtLeast).then(|| *comparison.range().start());
        match (&self.terms[..], least) {
            ([(-1, _)], _) => self.negated().compared_with_zero(op.reversed()),
            _ if let Some(sum) = self.header_sum() => Expr::Header(header_test(sum, comparison)),
            ([(1, Quantity::OfPlies(PlyMeasure::Count, plies))], _) => {
                Expr::Count(Box::new(plies.clone()), comparison)
            }
            ([(1, Quantity::OfPlies(PlyMeasure::Longest, plies))], Some(least @ 1..)) => Expr::Time(
                TimeOp::Held(usize::try_from(least).unwrap_or(usize::MAX / 2)),
                vec![plies.clone()],
            )
            .ever(),
            ([(1, Quantity::Max(number))], Some(_)) => {
                let constant = number.constant.saturating_add(self.constant);
                Number { constant, ..number.clone() }.compared_with_zero(op).ever()
            }
            _ => Expr::Compare(Number { constant: 0, ..self }, comparison),
        }
    }

    /// Returns the terms as a header sum, if they are all numbers of the header.
    pub fn header_sum(&self) -> Option<HeaderSum> {
        let term = |(weight, quantity): &(i64, Quantity)| match quantity {
            Quantity::Header(number) => Some((*weight, *number)),
            _ => None,
        };
        self.terms.iter().map(term).collect()
    }
}

impl Expr {
    /// Builds the condition that the board has no more pieces than the largest of these tables.
    pub fn fits_tablebases(tablebases: &Tablebases) -> Expr {
        let most = Comparison::new(Op::AtMost, tablebases.most_pieces() as i64);
        Expr::compare(vec![(1, Set::Pieces(PieceSet::OCCUPIED))], most)
    }
}

/// Builds the test that compares a sum of header numbers. It uses a range of one field where it can, as that is the
/// fastest test.
fn header_test(sum: HeaderSum, comparison: Comparison) -> HeaderTest {
    match sum[..] {
        [(1, HeaderNumber::Year)] if comparison.op != Op::Unequal => HeaderTest::Years(comparison.range()),
        [(1, number)] if comparison.op != Op::Unequal => {
            HeaderTest::Within(number.field(), comparison.range())
        }
        _ => HeaderTest::Sum(sum, comparison),
    }
}
