//! The chess model: boards, moves, games, header values and player names. It does no I/O and does not use Arrow.
//!
//! A board is a [`Planes`], and a [`State`] adds the rest of a FEN. A move is a 16-bit [`MoveWord`], which changes a
//! board by one XOR. A [`Game`] owns its move words, its [`Tags`] and their parsed [`Header`], and [`GameMoves`]
//! borrows the moves for replay.
//!
//! [`Spelling`] and [`ReadingBoard`] turn written moves into move words, and [`MoveText`] and [`SanTable`] turn them
//! back. [`Phases`], [`Verdict`], [`Timing`] and [`MaterialKey`] are derived from games and positions. [`People`]
//! decides which names belong to one player.

mod annotation;
mod census;
mod date;
mod event_kind;
mod game;
pub mod geometry;
mod header;
mod header_field;
mod home_pawns;
mod keyword;
mod move_squares;
mod move_text;
mod names;
mod notation;
mod notes;
mod opening_name;
mod origins;
mod performance;
mod phase;
mod piece;
mod piece_set;
mod planes;
mod play_order;
mod pseudo_legal;
mod reach;
mod reading_board;
mod roster;
mod route;
mod san_table;
mod schedule;
mod state;
mod tags;
mod time_spent;
mod verdict;
mod word;
mod word_range;

pub use annotation::{Annotation, AnnotationKind, Nag, words_of_comment};
pub use census::MaterialKey;
pub use date::Date;
pub use event_kind::EventKind;
pub use game::{Checks, Game, GameId, GameMoves, Ply, Transition};
pub use header::{Eco, Header, Outcome, Speed, Termination, TimeControl};
pub use header_field::HeaderField;
pub use home_pawns::HomePawns;
pub use keyword::Keyword;
pub use move_squares::MoveSquares;
pub use move_text::MoveText;
pub use names::{
    Career, Continuity, FideId, FoundPerson, FoundSpellings, NameQuery, NameWord, People, Person, PlayerName,
    PlayerSpelling, Renames, Resemblance, ResemblanceFilter, sound_keys,
};
pub use notation::{MoveError, Spelling};
pub use notes::{Clock, Elapsed, Eval, Sidecar, Sidecars};
pub use origins::Origins;
pub use performance::{Performance, rating_sum};
pub use phase::{Phase, Phases};
pub use piece::{PIECES, piece_index, role_name, role_value};
pub use piece_set::PieceSet;
pub use planes::Planes;
pub use play_order::{PlayOrder, Round, TimeOfDay};
pub use reach::{is_checked, origins};
pub use reading_board::ReadingBoard;
pub use roster::{PieceId, PieceIds};
pub use route::Special;
pub use san_table::SanTable;
pub use schedule::{Period, Schedule};
pub use state::{FenError, State};
pub use tags::Tags;
pub use time_spent::Timing;
pub use verdict::{Judgement, RelativeEval, Verdict, win_chance};
pub use word::{MoveParts, MoveWord};
pub use word_range::WordRange;
