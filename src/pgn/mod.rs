//! Parses PGN into games, and writes games as PGN.
//!
//! Reading has two steps. [`Splitter`] cuts a stream into records, in order and at the speed of `memchr`; a record is a
//! game's tags and all text up to the next game's tags. [`read_chunk`] then turns records into games, on any thread: it
//! parses the tags, and `MovetextReader` plays the main line while `AnnotationCollector` gathers the comments, glyphs
//! and variations. [`game_text`] writes a game back as PGN.
//!
//! The parser accepts PGN as people really write it, but it never skips a move. Every token of a main line that could
//! be a move is played, or the game is refused with a [`Defect`].

mod commands;
mod comment;
mod date;
mod defect;
mod engine_comment;
mod letters;
pub mod limits;
mod line_ends;
mod margin;
mod movetext;
mod notes;
mod options;
mod profile;
mod read;
mod record;
mod retag;
mod salvage;
mod spelling;
mod split;
mod start;
mod tag;
mod termination;
mod text;
mod time_control;
mod untagged;
mod values;
mod variation;
mod worded_control;
mod words;
mod write;

pub use commands::{Decimals, clock_command, eval_command};
pub use date::{month_number, read as read_date};
pub use defect::Defect;
pub use letters::PieceLetters;
pub use line_ends::UnixLineEnds;
pub use movetext::read_line;
pub use options::ReadOptions;
pub use read::{may_hold_game, read_chunk, read_with_tags, tag_text};
pub use record::{Entry, Refusal};
pub use retag::{TagChanges, check as check_tag, read_header_again};
pub use split::{Chunk, Splitter};
pub use tag::{TagLine, usual_name};
pub use text::{blank_prefix, count_lines};
pub use time_control::timing;
pub use untagged::numbered_move;
pub use values::is_result;
pub use variation::variation_moves;
pub use words::is_movetext_word;
pub use write::{game_text, line_text, moves_text};

#[cfg(test)]
mod spelling_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod value_tests;
