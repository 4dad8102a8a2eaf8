//! Squares as a side's pawns see them.

use shakmaty::{Bitboard, Color, Square};

/// Each square moved one step the way this side's pawns go.
#[inline]
pub fn forward(color: Color, squares: Bitboard) -> Bitboard {
    squares.shift(color.fold_wb(8, -8))
}

/// The squares ahead, on the square's file and those beside it.
pub fn front_span(color: Color, square: Square) -> Bitboard {
    let row = (shakmaty::attacks::king_attacks(square) & square.rank()).with(square);
    let mut span = forward(color, row);
    for steps in [8, 16, 32] {
        span |= span.shift(color.fold_wb(steps, -steps));
    }
    span
}
