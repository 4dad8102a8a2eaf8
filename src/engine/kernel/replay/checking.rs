//! This module finds the plies of a game at which the side to move is in check, testing several boards at a time.
//!
//! A corpus stores these bits with the moves, so that a search can find checks without replaying boards.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::planes;
use super::positions::{BLOCK, INPUTS, InputColumns};
use crate::chess::{GameMoves, Planes};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::Span;
use crate::kernel::simd::lanes;
use crate::kernel::simd::lanes::Lanes;

/// A finder of checks that reuses its buffers from game to game.
#[derive(Default)]
pub struct CheckFinder {
    boards: InputColumns,
    checks: Vec<u64>,
}

impl CheckFinder {
    /// Returns a bit for each ply of the game, which is set if the side to move is in check, and the game's last board.
    pub fn find(&mut self, level: VectorLevel, moves: GameMoves<'_>) -> (&[u64], Planes) {
        let plies = moves.positions();
        self.boards.reserve(plies.next_multiple_of(BLOCK));
        self.checks.clear();
        self.checks.resize(plies.div_ceil(BLOCK), 0);
        let mut columns = self.boards.values_mut();
        dispatch!(level, simd => {
            planes::replay(simd, &Span { key: 0, moves, first_ply: 0, slots: 0..plies }, moves.start.planes, &mut columns);
            mark_checks(simd, &columns, moves, &mut self.checks);
        });
        (&self.checks, Planes(columns.map(|column| column[plies - 1])))
    }
}

/// Sets the bit of each ply at which the side to move is in check. The bits past the last ply are arbitrary.
#[inline(always)]
fn mark_checks<S: Simd>(simd: S, columns: &[&mut [u64]; INPUTS], moves: GameMoves<'_>, checks: &mut [u64]) {
    let lanes = Lanes::<S>::LEN;
    // A vector has an even number of lanes, so each lane keeps its side to move.
    let black_to_move = Lanes::<S>::from_fn(simd, |ply| moves.turn_at(ply).fold_wb(0, !0));
    for first in (0..moves.positions()).step_by(lanes) {
        let stepper = Lanes::<S>::from_slice(simd, &columns[0][first..first + lanes]);
        let diagonal = Lanes::<S>::from_slice(simd, &columns[1][first..first + lanes]);
        let straight = Lanes::<S>::from_slice(simd, &columns[2][first..first + lanes]);
        let black = Lanes::<S>::from_slice(simd, &columns[3][first..first + lanes]);
        let (theirs, open) = (black ^ black_to_move, !(stepper | diagonal | straight));
        let king = stepper & straight & !theirs;
        let beside = lanes::beside::<S>(king);
        let pawn_squares = (beside << 8) & !black_to_move | (beside >> 8) & black_to_move;
        let steppers = pawn_squares & !(diagonal | straight) | lanes::knight::<S>(king) & diagonal;
        let sliders = lanes::bishop::<S>(king, open) & diagonal | lanes::rook::<S>(king, open) & straight;
        let checkers = (steppers & stepper | sliders & !stepper) & theirs;
        checks[first / BLOCK] |= (!checkers.simd_eq(0)).to_bitmask() << (first % BLOCK);
    }
}
