//! This module computes the sets of squares that depend on the direction in which a side's pawns move: the squares
//! ahead of a pawn, and the home squares that still have their pawns.

use shakmaty::{Bitboard, Color, Rank, Square};

use crate::chess::Planes;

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

/// The squares of White's pawns on the second rank and of Black's pawns on the seventh.
///
/// No pawn can return to its home rank, so in a game this set only shrinks, by at most one pawn at a time. A game that
/// has lost a home pawn can therefore never reach a position that has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HomePawns(pub Bitboard);

impl HomePawns {
    pub const SQUARES: Bitboard = Bitboard(0x00ff_0000_0000_ff00);

    #[inline(always)]
    pub fn from_planes(planes: &Planes) -> HomePawns {
        let side_pawns = |color: Color| planes.pieces(color.pawn()) & color.relative_rank(Rank::Second);
        HomePawns(side_pawns(Color::White) | side_pawns(Color::Black))
    }

    /// Returns the home squares that no longer hold their pawn.
    #[inline(always)]
    pub fn vacated(self) -> Bitboard {
        HomePawns::SQUARES & !self.0
    }
}
