//! Which moves give check: one bit for each move of a segment, in the order of its moves.

use arrow::array::BooleanBufferBuilder;
use shakmaty::Color;

use crate::chess::{Planes, is_checked};

/// `boards` are those after a game's moves, the first of which `mover` made.
#[inline(always)]
pub fn append(boards: &[Planes], mover: Color, checks: &mut BooleanBufferBuilder) {
    for boards in boards.chunks(64) {
        let mut bits = 0u64;
        // With the side to move the same throughout, the compiler can spare the choices that depend on it.
        for (place, board) in boards.iter().enumerate().skip(usize::from(mover.is_black())).step_by(2) {
            bits |= u64::from(is_checked(board, Color::Black)) << place;
        }
        for (place, board) in boards.iter().enumerate().skip(usize::from(mover.is_white())).step_by(2) {
            bits |= u64::from(is_checked(board, Color::White)) << place;
        }
        checks.append_packed_range(0..boards.len(), &bits.to_le_bytes());
    }
}
