//! What the user says about how to read games.

use super::PieceLetters;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// `None` for English.
    pub letters: Option<PieceLetters>,
    /// Keep a game up to its first move that cannot be played.
    pub salvage: bool,
}
