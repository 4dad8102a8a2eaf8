//! A record of any format, in the terms of PGN.

use crate::chess::Tags;
use crate::pgn::{self, Defect};

pub struct GameRecord {
    /// They count where the text lacks them.
    pub tags: Tags,
    /// PGN, or bare moves.
    pub text: String,
}

impl GameRecord {
    /// Only a position needs no moves.
    pub fn new(tags: Tags, text: String) -> Result<GameRecord, Defect> {
        let is_position = text.trim().is_empty() && tags.known("FEN").is_some();
        if is_position || pgn::may_hold_game(&text) {
            Ok(GameRecord { tags, text })
        } else {
            Err(Defect::OfRecord("the record has no moves, nor a position".to_owned()))
        }
    }
}
