//! Boards, move words, phases and header values. No I/O and no Arrow.

mod date;
mod game;
pub mod geometry;
mod header;
mod notation;
mod notes;
mod phase;
mod piece_set;
mod planes;
mod pseudo_legal;
mod roster;
mod route;
mod state;
mod word;

pub use date::Date;
pub use game::{Game, GameId, Ply, Score, Tags};
pub use header::{Eco, Header, Keyword, Outcome, Speed, Termination, TimeControl};
pub use notation::{MoveError, Spelling};
pub use notes::{Clock, Eval};
pub use phase::{Phase, Phases};
pub use piece_set::{PIECES, PieceSet, piece_index, role_name, role_value};
pub use planes::Planes;
pub use roster::{PieceId, Roster};
pub use state::State;
pub use word::{MoveParts, MoveWord, Special};
