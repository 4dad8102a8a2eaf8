//! This module defines [`MaterialGain`], which tells from a move word alone how the move changes a weighted count of pieces.
//!
//! Only captures and promotions change such a count. So the difference between its values at two plies is a sum over the
//! moves between them, and needs no board.

use shakmaty::{Piece, Role};

use crate::chess::{MoveWord, PIECES};

/// What a move adds to a sum that has a weight for each kind of piece. The entries are the weights of the victims, by
/// [`MoveWord::capture_and_color`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialGain([i16; 16]);

impl MaterialGain {
    /// Takes the weights in the order of [`PIECES`]. Returns `None` if one of them is too large.
    pub fn new(weights: [i64; 12]) -> Option<MaterialGain> {
        let mut by_victim = [0; 16];
        for (piece, weight) in PIECES.into_iter().zip(weights) {
            by_victim[index_of(piece)] = i16::try_from(weight).ok()?;
        }
        Some(MaterialGain(by_victim))
    }

    #[inline(always)]
    pub fn of_move(&self, word: MoveWord) -> i64 {
        let by_capture = -i64::from(self.0[word.capture_and_color()]);
        if word.is_promotion() { by_capture + self.of_promotion(word) } else { by_capture }
    }

    #[cold]
    fn of_promotion(&self, word: MoveWord) -> i64 {
        let weight = |role: Role| i64::from(self.0[index_of(role.of(word.color()))]);
        word.parts().and_then(|parts| parts.promotion()).map_or(0, |role| weight(role) - weight(Role::Pawn))
    }
}

/// Returns the [`MoveWord::capture_and_color`] of a move that captures this piece.
fn index_of(victim: Piece) -> usize {
    2 * victim.role as usize + usize::from(victim.color.is_white())
}
