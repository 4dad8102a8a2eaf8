//! The fields of a game in Lichess's JSON that plyscan reads.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json_values::{ByPly, Whole};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LichessGame {
    pub players: Pairing,
    pub id: Option<String>,
    pub rated: Option<bool>,
    pub variant: Option<String>,
    pub speed: Option<String>,
    /// A number, or text where the Python client has made a date of it.
    pub created_at: Option<Box<RawValue>>,
    pub import: Option<Import>,
    pub status: Option<String>,
    pub winner: Option<Winner>,
    pub initial_fen: Option<String>,
    pub opening: Option<Opening>,
    pub clock: Option<ClockSetting>,
    /// pandas saves it with a point.
    pub days_per_turn: Option<f64>,
    pub arena_tour: Option<Tournament>,
    pub swiss_tour: Option<Tournament>,
    /// Older exports have these two in place of those above, and in them often only the id.
    pub tournament: Option<Box<RawValue>>,
    pub swiss: Option<Box<RawValue>>,
    pub moves: Option<String>,
    pub pgn: Option<String>,
    /// In centiseconds.
    pub clocks: Option<ByPly<Whole>>,
    pub analysis: Option<ByPly<Analysis>>,
}

#[derive(Deserialize)]
pub struct Pairing {
    pub white: LichessPlayer,
    pub black: LichessPlayer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LichessPlayer {
    pub user: Option<User>,
    /// Older exports have this in place of `user`.
    pub user_id: Option<String>,
    /// Of a player without an account.
    pub name: Option<String>,
    pub ai_level: Option<Whole>,
    pub rating: Option<Whole>,
    pub rating_diff: Option<Whole>,
    pub berserk: Option<bool>,
}

#[derive(Deserialize)]
pub struct User {
    pub name: Option<String>,
    pub id: Option<String>,
    pub title: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Winner {
    White,
    Black,
    /// Data tools write `draw` or an empty text where Lichess has no winner.
    #[serde(other)]
    Nobody,
}

/// Of a game that was played elsewhere. Its `createdAt` is the time of the import.
#[derive(Deserialize)]
pub struct Import {
    pub date: Option<String>,
}

#[derive(Deserialize)]
pub struct Opening {
    pub eco: Option<String>,
    pub name: Option<String>,
}

/// In seconds.
#[derive(Deserialize)]
pub struct ClockSetting {
    pub initial: Whole,
    pub increment: Whole,
}

#[derive(Clone, Deserialize)]
pub struct Tournament {
    pub id: String,
    pub name: Option<String>,
}

/// Of the position after a move, from White's side.
#[derive(Deserialize)]
pub struct Analysis {
    pub eval: Option<Whole>,
    pub mate: Option<Whole>,
    /// What was better than the move.
    pub variation: Option<String>,
    pub judgment: Option<Judgment>,
}

#[derive(Deserialize)]
pub struct Judgment {
    pub name: Option<String>,
    pub comment: Option<String>,
}
