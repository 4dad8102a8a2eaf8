//! Defines the user's options that affect how PGN is parsed.

use super::PieceLetters;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The piece letters that the input uses, or `None` for English.
    pub letters: Option<PieceLetters>,
    /// Whether to keep a game up to its first move that cannot be played, instead of refusing it.
    pub salvage: bool,
}
