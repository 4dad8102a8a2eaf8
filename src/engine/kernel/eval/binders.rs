//! This module runs the body of a quantifier once for each value of its variable, which is a piece or a square.
//!
//! The body is a program of its own, with its own evaluator. Each round stores the variable's value for every slot (a
//! position in the batch), clears what the body has cached, and runs it on the slots that still need an answer.

use shakmaty::Bitboard;

use super::batch::Batch;
use super::evaluator::Evaluator;
use crate::bits::Bits;
use crate::kernel::ir::program::BoundBody;
use crate::kernel::ops::following::follow;

impl Evaluator<'_> {
    /// Returns the subset of `open` at which the body holds for some piece. In each round, every game that still has an
    /// undecided slot binds its next piece.
    pub(crate) fn for_some_piece(
        &mut self,
        bound: &BoundBody,
        mut open: Bits,
        batch: &mut Batch<'_>,
    ) -> Bits {
        let mut left = self.at_ply_0(&bound.over, &open, batch);
        for (pieces, span) in left.iter_mut().zip(batch.positions.spans()) {
            *pieces &= span.moves.start.planes.occupied();
        }
        let mut found = Bits::zeros(open.len());
        loop {
            let spans = batch.positions.spans();
            let next = |(pieces, span): (&mut Bitboard, &crate::kernel::Span<'_>)| {
                open.first_in(span.slots.clone())?;
                pieces.pop_front().map(Bitboard::from)
            };
            let pieces: Vec<Option<Bitboard>> = left.iter_mut().zip(spans).map(next).collect();
            let bound_games = spans.iter().zip(&pieces).filter(|(_, piece)| piece.is_some());
            open &= &Bits::from_ranges(open.len(), bound_games.map(|(span, _)| span.slots.clone()));
            if !open.any() {
                return found;
            }
            let mut squares = take_variable(bound, open.len(), batch);
            follow(self.level, batch, |game| pieces[game], &mut squares);
            let holds = self.run_body(bound, squares, open.clone(), batch);
            open.remove(&holds);
            found |= &holds;
        }
    }

    /// Writes to `out`, for each of `slots`, the squares for which the body holds. This serves a `those` that cannot
    /// run as a loop within one calculation.
    pub(crate) fn for_each_square(
        &mut self,
        bound: &BoundBody,
        slots: &Bits,
        out: &mut Vec<u64>,
        batch: &mut Batch<'_>,
    ) {
        self.store(&bound.over, slots, out, batch);
        for square in
            slots.iter().fold(Bitboard::EMPTY, |all, slot| all | out[slot]).into_iter().map(Bitboard::from)
        {
            let mut having = slots.clone();
            having.retain(|slot| out[slot] & square.0 != 0);
            let mut squares = take_variable(bound, slots.len(), batch);
            squares.fill(square.0);
            let holds = self.run_body(bound, squares, having.clone(), batch);
            having.without(&holds).iter().for_each(|slot| out[slot] ^= square.0);
        }
    }

    /// Binds the variable to `squares`, which is indexed by slot, and returns the subset of `slots` at which the body
    /// holds.
    fn run_body(&mut self, bound: &BoundBody, squares: Vec<u64>, slots: Bits, batch: &mut Batch<'_>) -> Bits {
        batch.buffers.variables[bound.variable.0] = squares;
        let body = &mut self.bodies[bound.body];
        body.start(batch);
        body.holds(body.program.roots[0], slots, batch)
    }
}

/// Takes the variable's buffer out of the batch, resized to one value for each slot.
fn take_variable(bound: &BoundBody, slots: usize, batch: &mut Batch<'_>) -> Vec<u64> {
    let variables = &mut batch.buffers.variables;
    variables.resize(variables.len().max(bound.variable.0 + 1), Vec::new());
    let mut squares = std::mem::take(&mut variables[bound.variable.0]);
    squares.resize(slots, 0);
    squares
}
