//! The pawns that have not moved. A game only ever loses them, one at a time.

use shakmaty::{Bitboard, Color, Rank};

use super::Planes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HomePawns(pub Bitboard);

impl HomePawns {
    pub const SQUARES: Bitboard = Bitboard(0x00ff_0000_0000_ff00);

    #[inline(always)]
    pub fn of(planes: &Planes) -> HomePawns {
        let of_side = |color: Color| planes.pieces(color.pawn()) & color.relative_rank(Rank::Second);
        HomePawns(of_side(Color::White) | of_side(Color::Black))
    }

    /// The home squares that they have left.
    #[inline(always)]
    pub fn vacated(self) -> Bitboard {
        HomePawns::SQUARES & !self.0
    }
}
