//! Bytes to games, and games to text.
//!
//! Reading has two steps. [`Splitter`] cuts a stream into records, in order and at the speed of
//! `memchr`. [`read_record`] turns a record into games, on any thread. Every token of a main line
//! that could be a move is played, or the game is refused with a [`Defect`].

mod commands;
mod comment;
mod date;
mod defect;
mod limits;
mod margin;
mod movetext;
mod record;
mod retag;
mod spelling;
mod split;
mod start;
mod tag;
mod termination;
mod text;
mod time_control;
mod values;
mod variation;
mod words;
mod write;

pub use defect::Defect;
pub use movetext::read_line;
pub use record::{Entry, Refusal, read_record};
pub use retag::{TagChanges, check as check_tag};
pub use split::{Chunk, Splitter};
pub use time_control::timing;
pub use variation::variation_moves;
pub use write::{game_text, moves_text};

#[cfg(test)]
mod tests;
#[cfg(test)]
mod value_tests;
