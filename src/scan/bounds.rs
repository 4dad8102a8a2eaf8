//! What headers and the skip index can tell of an expression without replay.

use shakmaty::{Bitboard, Piece, Role};

use super::sieve::Sieve;
use crate::chess::{PIECES, Phase, PieceSet};
use crate::corpus::Feature;
use crate::language::{BoardTest, Comparison, Expr, Fact, Field, HeaderTest, MoveFilter, Set, Tally, TimeOp};

/// With more alternatives than this, nearly every game has one.
const MAX_ALTERNATIVES: usize = 40;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub use_index: bool,
}

impl Bounds {
    /// A game that fails this has `expr` false at every ply.
    pub fn possible(self, expr: &Expr) -> Sieve {
        let all = |parts: &[Expr]| Sieve::all(parts.iter().map(|part| self.possible(part)));
        match expr {
            Expr::Constant(value) => Sieve::Constant(*value),
            Expr::Header(test) => Sieve::Header(test.clone()),
            Expr::Not(inner) => self.certain(inner).negated(),
            Expr::Or(parts) => Sieve::any(parts.iter().map(|part| self.possible(part))),
            Expr::Count(_, comparison) if comparison.holds(0) => Sieve::ALWAYS,
            Expr::Time(TimeOp::Until, parts) => all(&parts[1..]),
            Expr::And(_) | Expr::Ever(_) | Expr::Count(..) | Expr::Time(..) => all(expr.children()),
            Expr::Board(test) if self.use_index => board_test(test),
            Expr::Fact(fact) if self.use_index => reached(*fact),
            Expr::Board(_) | Expr::Fact(_) => Sieve::ALWAYS,
        }
    }

    /// A game that passes this has `expr` true at every ply.
    pub fn certain(self, expr: &Expr) -> Sieve {
        match expr {
            Expr::Constant(_) | Expr::Header(_) => self.possible(expr),
            Expr::Not(inner) => self.possible(inner).negated(),
            Expr::And(parts) => Sieve::all(parts.iter().map(|part| self.certain(part))),
            Expr::Or(parts) => Sieve::any(parts.iter().map(|part| self.certain(part))),
            Expr::Ever(inner) => self.certain(inner),
            Expr::Count(inner, comparison) if comparison.holds(0) => self.possible(inner).negated(),
            Expr::Board(BoardTest::Any(Set::Pieces(kinds))) if self.use_index => {
                Sieve::any(kinds.pieces().map(|piece| feature(Feature::AtMost(piece, 0)).negated()))
            }
            _ => Sieve::NEVER,
        }
    }
}

fn feature(feature: Feature) -> Sieve {
    if feature.column().is_some() { Sieve::Feature(feature) } else { Sieve::ALWAYS }
}

fn reached(fact: Fact) -> Sieve {
    match fact {
        Fact::Phase(Phase::Middlegame) => Sieve::Header(HeaderTest::known(Field::MiddlegamePly)),
        Fact::Phase(Phase::Endgame) => Sieve::Header(HeaderTest::known(Field::EndgamePly)),
        Fact::Ply(comparison) if *comparison.hull().start() > 0 => {
            Sieve::Header(HeaderTest::Within(Field::Plies, *comparison.hull().start()..=i64::MAX))
        }
        _ => Sieve::ALWAYS,
    }
}

fn board_test(test: &BoardTest) -> Sieve {
    match test {
        BoardTest::Any(set) => nonempty(set),
        BoardTest::Compare(tally, comparison) => counted(tally, *comparison),
        BoardTest::Move(filter) => moved(filter),
        BoardTest::Legal(_) => Sieve::ALWAYS,
        BoardTest::Pattern { board, exact } => {
            let stood = board.iter().map(|(square, piece)| Feature::Stood(piece, square));
            let counts = PIECES.map(|piece| (piece, board.by_piece(piece).count()));
            let surplus = counts.into_iter().filter_map(|(piece, count)| Feature::at_least(piece, count));
            let at_most =
                counts.into_iter().filter(|_| *exact).map(|(piece, count)| Feature::AtMost(piece, count));
            Sieve::all(stood.chain(surplus).chain(at_most).map(feature))
        }
    }
}

fn nonempty(set: &Set) -> Sieve {
    match set {
        Set::Or(parts) => Sieve::any(parts.iter().map(nonempty)),
        Set::Step(_, inner) => nonempty(inner),
        Set::Slide(_, sets) => nonempty(&sets[0]),
        Set::And(parts) => {
            let squares =
                parts.iter().filter_map(Set::constant).fold(Bitboard::FULL, |all, squares| all & squares);
            Sieve::all(parts.iter().map(|part| {
                if let Set::Pieces(kinds) = part { stood(*kinds, squares) } else { nonempty(part) }
            }))
        }
        _ => Sieve::ALWAYS,
    }
}

/// One of these pieces has stood on one of these squares.
fn stood(kinds: PieceSet, squares: Bitboard) -> Sieve {
    if kinds.has_empty_square() || kinds.pieces().count() * squares.count() > MAX_ALTERNATIVES {
        return Sieve::ALWAYS;
    }
    let reachable =
        |piece: Piece| if piece.role == Role::Pawn { squares & !Bitboard::BACKRANKS } else { squares };
    Sieve::any(kinds.pieces().flat_map(|piece| {
        reachable(piece).into_iter().map(move |square| feature(Feature::Stood(piece, square)))
    }))
}

fn counted(tally: &Tally, comparison: Comparison) -> Sieve {
    if tally.iter().any(|(weight, _)| *weight <= 0) {
        return Sieve::ALWAYS;
    }
    let (least, most) = comparison.hull().into_inner();
    let mut needs = Vec::new();
    for (weight, set) in tally {
        if let (Set::Pieces(kinds), Ok(most)) = (set, usize::try_from(most / weight)) {
            needs.extend(kinds.pieces().map(|piece| feature(Feature::AtMost(piece, most))));
        }
    }
    if least > 0 {
        needs.push(Sieve::any(tally.iter().map(|(_, set)| nonempty(set))));
    }
    if let [(1, Set::Pieces(kinds))] = tally[..]
        && let Some(piece) = kinds.pieces().find(|&piece| PieceSet::piece(piece) == kinds)
    {
        needs.extend(Feature::at_least(piece, usize::try_from(least).unwrap_or(0)).map(feature));
    }
    Sieve::all(needs)
}

fn moved(filter: &MoveFilter) -> Sieve {
    // A pawn that reaches the last rank arrives as another piece.
    let may_promote = (filter.mover & PieceSet::role(Role::Pawn)) != PieceSet::NONE
        && (filter.to & Bitboard::BACKRANKS).any();
    let arrived = if may_promote { Sieve::ALWAYS } else { stood(filter.mover, filter.to) };
    Sieve::all([stood(filter.mover, filter.from), arrived])
}
