//! The material on a board.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use shakmaty::{Color, Piece, Role};

use super::{PIECES, PieceSet, Planes};

/// How many there are of each piece. Black has the low half and White the high one. In each, from the
/// top: six bits for each role from pawn to queen, and two for the king. Stored corpora depend on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct MaterialKey(pub u64);

#[inline(always)]
fn lowest_bit(piece: Piece) -> u32 {
    piece.color.fold_wb(32, 0) + [26, 20, 14, 8, 2, 0][piece.role as usize - 1]
}

/// Only bytes that are no position have more.
#[inline(always)]
fn most(role: Role) -> u64 {
    if role == Role::King { 3 } else { 63 }
}

impl MaterialKey {
    #[inline(always)]
    pub fn of(planes: &Planes) -> MaterialKey {
        let mut fields = 0;
        for piece in PIECES {
            fields |= (planes.pieces(piece).count() as u64).min(most(piece.role)) << lowest_bit(piece);
        }
        MaterialKey(fields)
    }

    #[inline]
    pub fn count(self, piece: Piece) -> usize {
        (self.0 >> lowest_bit(piece) & most(piece.role)) as usize
    }

    pub fn total(self, pieces: PieceSet) -> usize {
        pieces.pieces().map(|piece| self.count(piece)).sum()
    }
}

/// `KRPvKR`.
impl fmt::Display for MaterialKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |color: Color| -> String {
            let of_role = |role: Role| std::iter::repeat_n(role.upper_char(), self.count(role.of(color)));
            Role::ALL.into_iter().rev().flat_map(of_role).collect()
        };
        write!(f, "{}v{}", letters(Color::White), letters(Color::Black))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_pinned() {
        let census = MaterialKey::of(&Planes::INITIAL);
        assert_eq!(census, MaterialKey(0x2020_8205_2020_8205));
        assert_eq!(census.to_string(), "KQRRBBNNPPPPPPPPvKQRRBBNNPPPPPPPP");
    }
}
