//! This module declares the fields of a game in Lichess's JSON that plyscan reads.
//!
//! Nearly all are optional, because they depend on the options and the age of the export.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::values::{ByPly, Whole};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LichessGame {
    pub players: Pairing,
    pub id: Option<String>,
    pub rated: Option<bool>,
    pub variant: Option<String>,
    pub speed: Option<String>,
    /// The time of creation. It is a number, or text if the Python client has made a date of it.
    pub created_at: Option<Box<RawValue>>,
    pub import: Option<Import>,
    pub status: Option<String>,
    pub winner: Option<Winner>,
    pub initial_fen: Option<String>,
    pub opening: Option<Opening>,
    pub clock: Option<ClockSetting>,
    /// The days for each move of a correspondence game. It is a float because pandas saves it as one.
    pub days_per_turn: Option<f64>,
    pub arena_tour: Option<Tournament>,
    pub swiss_tour: Option<Tournament>,
    /// Older exports have `tournament` and `swiss` in place of `arenaTour` and `swissTour`, and often with only the id.
    pub tournament: Option<Box<RawValue>>,
    pub swiss: Option<Box<RawValue>>,
    pub moves: Option<String>,
    pub pgn: Option<String>,
    /// The mover's remaining time after each move, in centiseconds.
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
    /// The id of the account, which older exports have in place of `user`.
    pub user_id: Option<String>,
    /// The name of a player without an account.
    pub name: Option<String>,
    pub ai_level: Option<Whole>,
    pub rating: Option<Whole>,
    pub rating_diff: Option<Whole>,
    pub berserk: Option<bool>,
    pub analysis: Option<PlayerAnalysis>,
}

/// Lichess's figures for one player's moves in an analysed game.
#[derive(Clone, Copy, Deserialize)]
pub struct PlayerAnalysis {
    pub accuracy: Option<f64>,
    pub acpl: Option<Whole>,
    pub inaccuracy: Option<Whole>,
    pub mistake: Option<Whole>,
    pub blunder: Option<Whole>,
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

/// The details of a game that was played elsewhere and imported. The `createdAt` of such a game is the time of the
/// import.
#[derive(Deserialize)]
pub struct Import {
    pub date: Option<String>,
}

#[derive(Deserialize)]
pub struct Opening {
    pub eco: Option<String>,
    pub name: Option<String>,
}

/// The initial time and the increment, both in seconds.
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

/// The engine's analysis of the position after a move, from White's point of view.
#[derive(Deserialize)]
pub struct Analysis {
    pub eval: Option<Whole>,
    pub mate: Option<Whole>,
    /// The line that would have been better than the move played, in SAN.
    pub variation: Option<String>,
    pub judgment: Option<Judgment>,
}

#[derive(Deserialize)]
pub struct Judgment {
    pub name: Option<String>,
    pub comment: Option<String>,
}
