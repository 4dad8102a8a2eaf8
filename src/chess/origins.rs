//! Where each piece began the game.

use shakmaty::Square;

use super::MoveWord;

/// For each square, the first square of the last piece that has stood on it.
pub struct Origins([Square; 64]);

impl Origins {
    pub const AT_START: Origins = Origins(Square::ALL);

    /// Of the piece that a move is about to take.
    #[inline(always)]
    pub fn of_victim(&self, word: MoveWord) -> Option<Square> {
        // Captures come at random, so a branch would be mispredicted.
        std::hint::select_unpredictable(word.is_capture(), Some(self.0[word.victim_square() as usize]), None)
    }

    /// Gives that of the piece that moves.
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
