//! The pawns that still stand on their home squares.
//!
//! No pawn can return to its home rank, so in a game this set only shrinks, by at most one pawn at a time. A game that
//! has lost a home pawn can therefore never reach a position that has it.

use shakmaty::{Bitboard, Color, Rank};

use crate::chess::Planes;

/// The squares of White's pawns on the second rank and of Black's pawns on the seventh.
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
