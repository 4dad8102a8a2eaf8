//! This module converts a game of Chess.com's monthly JSON archives to PGN.
//!
//! The record's `pgn` field has nearly everything, and the other fields fill in the tags that it lacks.

use plyscan_engine::chess::Tags;
use plyscan_engine::pgn::Defect;
use serde::Deserialize;
use shakmaty::{ByColor, Color};

use super::values::Whole;
use crate::input::game_record::GameRecord;

#[derive(Deserialize)]
pub struct ChessComGame {
    pgn: Option<String>,
    url: Option<String>,
    rules: Option<String>,
    time_control: Option<String>,
    /// The address of the opening's page.
    eco: Option<String>,
    #[serde(default)]
    white: ChessComPlayer,
    #[serde(default)]
    black: ChessComPlayer,
    accuracies: Option<Accuracies>,
}

#[derive(Default, Deserialize)]
struct ChessComPlayer {
    username: Option<String>,
    rating: Option<Whole>,
}

#[derive(Deserialize)]
struct Accuracies {
    white: Option<f64>,
    black: Option<f64>,
}

impl ChessComGame {
    pub fn record(self) -> Result<GameRecord, Defect> {
        let variant = self.rules.filter(|rules| rules != "chess");
        let Some(pgn) = self.pgn else {
            // A game of Bughouse has no PGN.
            return Err(
                variant.map_or(Defect::BadRecord("the record has no pgn".to_owned()), Defect::Variant)
            );
        };
        let mut tags = Tags::default();
        let players = ByColor { white: self.white, black: self.black };
        for color in Color::ALL {
            let (side, player) = (color.fold_wb("White", "Black"), players.get(color));
            let accuracy = self.accuracies.as_ref().and_then(|both| color.fold_wb(both.white, both.black));
            tags.set_known(side, player.username.as_ref());
            tags.set_known(&format!("{side}Elo"), player.rating.map(|Whole(rating)| rating));
            tags.set_known(&format!("{side}Accuracy"), accuracy);
        }
        tags.set_known("TimeControl", self.time_control);
        tags.set_known("Variant", variant);
        tags.set_known("ECOUrl", self.eco.filter(|eco| eco.starts_with("http")));
        tags.set_known("Link", self.url);
        GameRecord::new(tags, pgn)
    }
}
