//! This module finds the ply that a row of a search shows.
//!
//! A scan only decides which games match. A [`Witness`] replays the matching games again to find a ply that shows why,
//! so games that do not match never pay for that.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::Sidecars;
use plyscan_engine::language::{Expr, Number, Op, PlyMeasure, Quantity};

use crate::Result;
use crate::corpus::Morsel;
use crate::scan::{PlyMatcher, ScanOptions, Trace};

/// A condition on plies, and a rule that picks one of the plies at which it holds in a game.
pub struct Witness {
    matcher: PlyMatcher,
    pick: fn(Trace<'_>) -> Option<usize>,
}

impl Witness {
    /// Creates a witness that picks the first ply at which `plies` holds.
    pub fn first_of(plies: Expr) -> Witness {
        Witness { matcher: PlyMatcher::new(&[plies], ScanOptions::default()), pick: |trace| trace.first() }
    }

    /// Creates a witness that picks the start of the longest run of plies at which `plies` holds. The earliest run wins
    /// a tie.
    fn longest_of(plies: Expr) -> Witness {
        let pick =
            |trace: Trace<'_>| Some(trace.runs().min_by_key(|run| std::cmp::Reverse(run.len()))?.start);
        Witness { pick, ..Witness::first_of(plies) }
    }

    /// Creates a witness for the ply that a number of a game is about, such as the ply at which a `Max` is reached.
    /// Returns `None` if the number is about no single ply.
    pub fn from_number(number: &Number) -> Option<Witness> {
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
            Quantity::At(other, _) => Some(Witness::first_of(Expr::Fact(other.as_fact()))),
            Quantity::Size(_) | Quantity::LegalMoves | Quantity::Header(_) | Quantity::Product(..) => None,
        }
    }

    /// Returns the picked ply for each of `games`, or `None` for a game in which the condition never holds.
    pub fn plies(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<Option<usize>>> {
        let mut plies = Vec::new();
        self.matcher.trace_morsel(morsel, games, |_, _, trace| plies.push((self.pick)(trace)))?;
        Ok(plies)
    }

    /// Calls `visit` with the index of a game and a ply, for each ply at which the condition holds. A game can match
    /// without such a ply, for example by the other side of an `or`, and then all its plies are visited.
    pub fn for_each_ply(
        &self,
        morsel: &Morsel,
        games: &Bits,
        mut visit: impl FnMut(usize, usize),
    ) -> Result<()> {
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        self.matcher.trace_morsel(morsel, games, |index, _, trace| {
            if trace.first().is_some() {
                trace.runs().flatten().for_each(|ply| visit(index, ply));
            } else {
                (0..morsel_moves.positions(index)).for_each(|ply| visit(index, ply));
            }
        })
    }
}
