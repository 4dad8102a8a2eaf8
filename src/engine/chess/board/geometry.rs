//! Bitboard geometry that depends on the direction in which a side's pawns move.

use shakmaty::{Bitboard, Color, Square};

/// Shifts each square by one rank in the direction of this side's pawns.
#[inline]
pub fn forward(color: Color, squares: Bitboard) -> Bitboard {
    squares.shift(color.fold_wb(8, -8))
}

/// Returns the squares ahead of `square` for this side, on its file and on the adjacent files.
pub fn front_span(color: Color, square: Square) -> Bitboard {
    let row = (shakmaty::attacks::king_attacks(square) & square.rank()).with(square);
    let mut span = forward(color, row);
    for steps in [8, 16, 32] {
        span |= span.shift(color.fold_wb(steps, -steps));
    }
    span
}
