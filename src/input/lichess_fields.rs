//! The fields of a game in Lichess's JSON that plyscan reads.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LichessGame {
    pub players: Pairing,
    pub id: Option<String>,
    pub rated: Option<bool>,
    pub variant: Option<String>,
    pub speed: Option<String>,
    pub created_at: Option<Timestamp>,
    pub status: Option<String>,
    pub winner: Option<Winner>,
    pub initial_fen: Option<String>,
    pub opening: Option<Opening>,
    pub clock: Option<ClockSetting>,
    /// pandas saves it with a point.
    pub days_per_turn: Option<f64>,
    #[serde(alias = "tournament")]
    pub arena_tour: Option<Tournament>,
    #[serde(alias = "swiss")]
    pub swiss_tour: Option<Tournament>,
    pub moves: Option<String>,
    pub pgn: Option<String>,
    /// In centiseconds.
    pub clocks: Option<Vec<Option<u32>>>,
    pub analysis: Option<Vec<Option<Analysis>>>,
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
    /// Of a player without an account.
    pub name: Option<String>,
    pub ai_level: Option<u32>,
    pub rating: Option<i32>,
    pub rating_diff: Option<i32>,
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
}

/// The Python client turns the number into a date, which is then saved as text.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Timestamp {
    Number(f64),
    Text(String),
}

#[derive(Deserialize)]
pub struct Opening {
    pub eco: Option<String>,
    pub name: Option<String>,
}

/// In seconds.
#[derive(Deserialize)]
pub struct ClockSetting {
    pub initial: u32,
    pub increment: u32,
}

/// Older exports give only its id.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Tournament {
    Id(String),
    Described { id: String },
}

/// Of the position after a move, from White's side.
#[derive(Deserialize)]
pub struct Analysis {
    pub eval: Option<i32>,
    pub mate: Option<i16>,
    /// What was better than the move.
    pub variation: Option<String>,
    pub judgment: Option<Judgment>,
}

#[derive(Deserialize)]
pub struct Judgment {
    pub name: Option<String>,
    pub comment: Option<String>,
}
