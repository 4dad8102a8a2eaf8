//! This module defines the tags and PGN text to which a record of any other format is converted, so that the PGN reader
//! can parse them all.

use plyscan_engine::chess::Tags;
use plyscan_engine::pgn;
use plyscan_engine::pgn::Defect;

pub struct GameRecord {
    /// The tags from the record's fields. Each is used only if `text` lacks it.
    pub tags: Tags,
    /// The game as PGN or as bare movetext. It is empty if the record has no moves.
    pub text: String,
}

impl GameRecord {
    /// Fails if `text` cannot hold a game, unless it is blank and the tags give a position.
    pub fn new(tags: Tags, text: String) -> Result<GameRecord, Defect> {
        let is_position = text.trim().is_empty() && tags.known("FEN").is_some();
        if is_position || pgn::may_hold_game(&text) {
            Ok(GameRecord { tags, text })
        } else {
            Err(Defect::BadRecord("the record has no moves, nor a position".to_owned()))
        }
    }
}
