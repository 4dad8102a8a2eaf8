//! This module defines the values of a game that searches test without reading its moves.
//!
//! Each [`HeaderField`] maps a game to an optional integer, so that one kind of range test serves all of them.

use shakmaty::Color;

use crate::chess::{Game, Keyword, Phases};

/// A header value as a number. Keywords count by their [index](Keyword::index).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeaderField {
    Outcome,
    Termination,
    Speed,
    Eco,
    Rating(Color),
    /// The packed [`Date`](crate::chess::Date). It counts as known if its year is known.
    Date,
    Month,
    Day,
    TimeBase,
    TimeIncrement,
    Plies,
    /// The first ply past the opening. It is unknown if the game ends in the opening.
    MiddlegamePly,
    EndgamePly,
}

impl HeaderField {
    /// Returns the value of this field in a game, or `None` if it is unknown.
    pub fn value_in(self, game: &Game) -> Option<i64> {
        let header = &game.header;
        match self {
            HeaderField::Outcome => Some(header.outcome.index() as i64),
            HeaderField::Termination => header.termination.map(|kind| kind.index() as i64),
            HeaderField::Speed => header.speed.map(|speed| speed.index() as i64),
            HeaderField::Eco => header.eco.map(|eco| eco.index().into()),
            HeaderField::Rating(color) => header.ratings.get(color).map(i64::from),
            HeaderField::Date => header.date.year().map(|_| header.date.0.into()),
            HeaderField::Month => header.date.month().map(i64::from),
            HeaderField::Day => header.date.day().map(i64::from),
            HeaderField::TimeBase => header.time_control.map(|control| control.base.into()),
            HeaderField::TimeIncrement => header.time_control.map(|control| control.increment.into()),
            HeaderField::Plies | HeaderField::MiddlegamePly | HeaderField::EndgamePly => {
                self.value_in_moves(game.words.len(), game.phases)
            }
        }
    }

    /// Returns whether the field follows from the moves, so that each line of a game has its own value.
    pub fn depends_on_moves(self) -> bool {
        matches!(self, HeaderField::Plies | HeaderField::MiddlegamePly | HeaderField::EndgamePly)
    }

    /// Returns the value of such a field for a line. It is `None` for any other field.
    #[inline]
    pub fn value_in_moves(self, half_moves: usize, phases: Phases) -> Option<i64> {
        let reached = |ply: u16| (ply != Phases::NEVER).then_some(ply.into());
        match self {
            HeaderField::Plies => Some(half_moves as i64),
            HeaderField::MiddlegamePly => reached(phases.middlegame),
            HeaderField::EndgamePly => reached(phases.endgame),
            _ => None,
        }
    }
}
