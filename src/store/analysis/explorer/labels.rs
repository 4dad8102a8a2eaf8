//! Looks up the opening names of a position and of the moves from it, for the server's explorer.
//!
//! A position takes the name of the last named position on its line. A move has a name only if it leads directly to a
//! named position.

use foldhash::HashMap;
use plyscan_engine::chess::{MoveWord, State};

use crate::openings::{NamedOpening, Openings};

/// The ECO code and the name of an opening, serialised as in Lichess's explorer.
#[derive(Clone, Debug, serde::Serialize)]
pub struct OpeningLabel {
    pub eco: String,
    pub name: String,
}

impl From<&NamedOpening> for OpeningLabel {
    fn from(opening: &NamedOpening) -> OpeningLabel {
        OpeningLabel { eco: opening.eco.to_string(), name: opening.name.clone() }
    }
}

pub struct OpeningLabels {
    /// The name of the last named position of the line.
    pub position: Option<OpeningLabel>,
    /// The names of the legal moves that lead to a named position.
    pub replies: HashMap<MoveWord, OpeningLabel>,
}

impl OpeningLabels {
    pub fn new(openings: &Openings, start: &State, line: &[MoveWord]) -> OpeningLabels {
        let state = line.iter().copied().fold(*start, State::after);
        let legal = state.to_chess().map(|chess| shakmaty::Position::legal_moves(&chess)).unwrap_or_default();
        let words = legal.into_iter().map(|played| MoveWord::from_move(state.turn, played));
        let replies = words.filter_map(|word| Some((word, openings.of_position(&state.after(word))?.into())));
        OpeningLabels { position: openings.of_line(start, line).map(Into::into), replies: replies.collect() }
    }
}
