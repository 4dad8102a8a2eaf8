//! Tracks the square on which each piece began the game.
//!
//! A start square identifies a piece through all its moves and a promotion. The table is updated at every ply of a
//! replay, so it never clears a vacated square: only the entries of occupied squares are meaningful.

use shakmaty::Square;

use crate::chess::MoveWord;

/// A table that gives, for each square, the start square of the last piece that stood on it.
pub struct Origins([Square; 64]);

impl Origins {
    pub const AT_START: Origins = Origins(Square::ALL);

    /// Returns the start square of the piece that a move captures, or `None` if it captures nothing. Call this before
    /// [`Origins::play`].
    #[inline(always)]
    pub fn victim_origin(&self, word: MoveWord) -> Option<Square> {
        // Captures come at random, so a branch would be mispredicted.
        std::hint::select_unpredictable(word.is_capture(), Some(self.0[word.victim_square() as usize]), None)
    }

    /// Plays a move, and returns the start square of the piece that moves.
    #[inline(always)]
    pub fn play(&mut self, word: MoveWord) -> Square {
        let [from, to] = word.ends();
        let origin = self.0[from as usize];
        if word.is_castling()
            && let Some(parts) = word.parts()
            && let Some(wing) = parts.wing()
        {
            self.0[wing.rook_to(parts.color) as usize] = self.0[parts.to as usize];
        }
        self.0[to as usize] = origin;
        origin
    }
}
