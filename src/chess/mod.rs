//! Boards, move words, phases and header values. No I/O and no Arrow.

mod date;
mod game;
pub mod geometry;
mod header;
mod header_field;
mod keyword;
mod notation;
mod notes;
mod phase;
mod piece;
mod piece_set;
mod planes;
mod pseudo_legal;
mod roster;
mod route;
mod state;
mod tags;
mod word;

pub use date::Date;
pub use game::{Game, GameId, Ply, Score, Transition};
pub use header::{Eco, Header, Outcome, Speed, Termination, TimeControl};
pub use header_field::HeaderField;
pub use keyword::Keyword;
pub use notation::{MoveError, Spelling};
pub use notes::{Clock, Eval};
pub use phase::{Phase, Phases};
pub use piece::{PIECES, piece_index, role_name, role_value};
pub use piece_set::PieceSet;
pub use planes::Planes;
pub use roster::{PieceId, Roster};
pub use route::Special;
pub use state::{FenError, State};
pub use tags::Tags;
pub use word::{MoveParts, MoveWord};
