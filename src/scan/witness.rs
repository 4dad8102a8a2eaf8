//! Finds the ply that a row of a search shows.

use super::{PlyMatcher, ScanOptions, Trace};
use crate::Result;
use crate::chess::Sidecars;
use crate::corpus::Morsel;
use crate::kernel::Bits;
use crate::language::{Expr, Number, Op, PlyMeasure, Quantity};

pub struct Witness {
    tracer: PlyMatcher,
    pick: fn(Trace<'_>) -> Option<usize>,
}

impl Witness {
    pub fn first_of(plies: Expr) -> Witness {
        Witness { tracer: PlyMatcher::new(&[plies], ScanOptions::default()), pick: |trace| trace.first() }
    }

    /// The start of the first of the longest runs.
    fn longest_of(plies: Expr) -> Witness {
        let pick =
            |trace: Trace<'_>| Some(trace.runs().min_by_key(|run| std::cmp::Reverse(run.len()))?.start);
        Witness { pick, ..Witness::first_of(plies) }
    }

    /// The ply that a number for a game is about, if there is one.
    pub fn of_number(number: &Number) -> Option<Witness> {
        let [(_, quantity)] = &number.terms[..] else { return None };
        match quantity {
            Quantity::OfPlies(PlyMeasure::Longest, plies) => Some(Witness::longest_of(plies.clone())),
            Quantity::OfPlies(PlyMeasure::Count | PlyMeasure::FirstPly, plies) => {
                Some(Witness::first_of(plies.clone()))
            }
            Quantity::Max(inner) => {
                let mut shortfall = inner.clone();
                shortfall.terms.push((-1, quantity.clone()));
                Some(Witness::first_of(shortfall.compared_with_zero(Op::Equal)))
            }
            Quantity::At(other, _) => Some(Witness::first_of(Expr::Fact(other.fact()))),
            Quantity::Size(_) | Quantity::LegalMoves | Quantity::Header(_) | Quantity::Product(..) => None,
        }
    }

    /// One for each of `games`.
    pub fn plies(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<Option<usize>>> {
        let mut plies = Vec::new();
        self.tracer.trace_morsel(morsel, games, |_, _, trace| plies.push((self.pick)(trace)))?;
        Ok(plies)
    }

    /// Visits each ply at which it holds, with the index of its game. A game can match without such a ply, as by the
    /// other side of an `or`, and then all its plies are visited.
    pub fn for_each_ply(
        &self,
        morsel: &Morsel,
        games: &Bits,
        mut visit: impl FnMut(usize, usize),
    ) -> Result<()> {
        let scores = morsel.scores(Sidecars::NONE)?;
        self.tracer.trace_morsel(morsel, games, |index, _, trace| {
            if trace.first().is_some() {
                trace.runs().flatten().for_each(|ply| visit(index, ply));
            } else {
                (0..scores.positions(index)).for_each(|ply| visit(index, ply));
            }
        })
    }
}
