//! Reads games from files, folders and archives, in any of the formats that people have them in.
//!
//! One thread unpacks each input, tells its format by its content, and cuts it into
//! [`InputBatch`]es of records. Any thread can then read a batch. A record of a format other than PGN is turned
//! into PGN first, so all formats share one reader, one set of limits and one kind of reject.
//!
//! [`Inputs`] lists the files, and `Unpacker` unpacks each and sends [`InputEvent`]s. Outside PGN, a batch holds
//! `RawRecord`s. `JsonReader`, `Heading` (for the rows of CSV and Parquet) and the EPD parser convert each of
//! those to a `GameRecord`, which is the tags and the movetext that the PGN reader takes.

mod archives;
mod batch;
mod chess_com;
mod column_summary;
mod counted;
mod csv;
mod epd;
mod event;
mod fields;
mod files;
mod format;
mod game_record;
mod heading;
mod instant;
mod json;
mod json_game;
mod json_values;
mod lichess;
mod lichess_fields;
mod lines;
mod move_list;
mod names;
mod padded;
mod parquet;
mod parquet_pages;
mod peeked;
mod raw;
mod results;
#[cfg(test)]
mod table_tests;
#[cfg(test)]
mod tests;
mod trouble;
mod unpack;
mod zip;

pub use batch::InputBatch;
pub use column_summary::ColumnSummary;
pub use event::{FileEnd, InputEvent};
pub use fields::ChosenColumns;
pub use files::Inputs;
pub use unpack::UnpackOptions;
#[cfg(any(test, feature = "fuzzing"))]
pub use {names::ExpectedContent, unpack::Unpacker};
