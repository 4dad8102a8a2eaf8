//! Bytes to games, and games to text.
//!
//! Reading has two steps. [`Splitter`] cuts a stream into records, in order and at the speed of
//! `memchr`. [`read_record`] turns a record into games, on any thread. Every token of a main line
//! that could be a move is played, or the game is refused with a [`Defect`].

mod comment;
mod date;
mod defect;
mod limits;
mod movetext;
mod record;
mod spelling;
mod split;
mod start;
mod tag;
mod termination;
mod text;
mod time_control;
mod values;
mod write;

pub use defect::Defect;
pub use movetext::read_line;
pub use record::{Entry, Refusal, read_record};
pub use split::{Chunk, Splitter};
pub use time_control::timing;
pub use write::{game_text, moves_text};

#[cfg(test)]
mod tests;
#[cfg(test)]
mod value_tests;
