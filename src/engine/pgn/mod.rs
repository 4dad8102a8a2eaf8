//! This module parses PGN into games, and writes games as PGN.
//!
//! Reading has two steps. [`Splitter`] cuts a stream into records, in order and at the speed of `memchr`; a record is a
//! game's tags and all text up to the next game's tags. [`read_chunk`] then turns records into games, on any thread: it
//! parses the tags, and `MovetextReader` plays the main line while `AnnotationCollector` gathers the comments, glyphs
//! and variations. [`build_tree`] plays the variations, and [`game_text`] writes a game back as PGN.
//!
//! The parser accepts PGN as people really write it, but it never skips a move. Every token of a main line that could
//! be a move is played, or the game is refused with a [`Defect`].

mod defect;
pub mod limits;
mod move_tree;
mod movetext;
mod read;
mod record;
mod split;
mod tags;
mod text;
mod tree;
mod write;

pub use defect::Defect;
pub use move_tree::{MoveTree, TreeMoveId, TreeTooLarge};
pub use movetext::commands::{Decimals, clock_command, clock_text, elapsed_command, eval_command};
pub use movetext::letters::PieceLetters;
pub use movetext::words::{CUT_TAG, is_movetext_word, numbered_move, variation_moves};
pub use movetext::{ReadOptions, read_line};
pub use read::{may_hold_game, read_chunk, read_with_tags, tag_text};
pub use record::{Entry, EntrySink, LimitedEntries, Refusal, read_record};
pub use split::{Chunk, Splitter};
pub use tags::date::{month_number, read as read_date};
pub use tags::pair::{TagLine, usual_name};
pub use tags::retag::{TagChanges, check as check_tag, read_header_again};
pub use tags::time_control::timing;
pub use tags::values::tagged_outcome;
pub use text::{UnixLineEnds, blank_prefix, count_lines, letters_and_digits};
pub use tree::{PlayedVariations, TreeExtent, build_tree, line_as_game, play_variations, tree_with_notes};
pub use write::{game_text, line_text, moves_text, write_tag};

#[cfg(test)]
mod tests;
