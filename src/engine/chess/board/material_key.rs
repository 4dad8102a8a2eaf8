//! This module defines the material on a board, packed into one number.
//!
//! Two legal positions have the same [`MaterialKey`] exactly when they have the same number of each piece. So a test of
//! material needs only the key, and not the board.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use shakmaty::{Color, Piece, Role};

use crate::chess::{PIECES, PieceSet, Planes};

/// The number of each of the twelve pieces on a board.
///
/// Black has the low 32 bits and White the high ones. From its top, each half has six bits for each role from pawn to
/// queen, and two for the king. Stored corpora depend on this layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct MaterialKey(pub u64);

#[inline(always)]
fn lowest_bit(piece: Piece) -> u32 {
    piece.color.fold_wb(32, 0) + [26, 20, 14, 8, 2, 0][piece.role as usize - 1]
}

/// Returns the greatest count that the field of a role can hold, which is also its mask. Only bytes that are not a
/// valid position have more pieces.
#[inline(always)]
fn max_count(role: Role) -> u64 {
    if role == Role::King { 3 } else { 63 }
}

impl MaterialKey {
    #[inline(always)]
    pub fn from_planes(planes: &Planes) -> MaterialKey {
        let mut fields = 0;
        for piece in PIECES {
            fields |= (planes.pieces(piece).count() as u64).min(max_count(piece.role)) << lowest_bit(piece);
        }
        MaterialKey(fields)
    }

    #[inline]
    pub fn count(self, piece: Piece) -> usize {
        (self.0 >> lowest_bit(piece) & max_count(piece.role)) as usize
    }

    pub fn total(self, pieces: PieceSet) -> usize {
        pieces.pieces().map(|piece| self.count(piece)).sum()
    }
}

/// Writes White's pieces and then Black's, as in `KRPvKR`.
impl fmt::Display for MaterialKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |color: Color| -> String {
            let role_letters =
                |role: Role| std::iter::repeat_n(role.upper_char(), self.count(role.of(color)));
            Role::ALL.into_iter().rev().flat_map(role_letters).collect()
        };
        write!(f, "{}v{}", letters(Color::White), letters(Color::Black))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_pinned() {
        let key = MaterialKey::from_planes(&Planes::INITIAL);
        assert_eq!(key, MaterialKey(0x2020_8205_2020_8205));
        assert_eq!(key.to_string(), "KQRRBBNNPPPPPPPPvKQRRBBNNPPPPPPPP");
    }
}
