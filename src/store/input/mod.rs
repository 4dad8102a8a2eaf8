//! Reads games from files, folders and archives, in any of the formats that people have them in.
//!
//! One thread unpacks each input, tells its format by its content, and cuts it into
//! [`InputBatch`]es of records. Any thread can then read a batch. A record of a format other than PGN is turned
//! into PGN first, so all formats share one reader, one set of limits and one kind of reject.
//!
//! [`Inputs`] lists the files, and `Unpacker` unpacks each and sends [`InputEvent`]s. Outside PGN, a batch holds
//! `RawRecord`s. `JsonReader`, `Heading` (for the rows of CSV and Parquet) and the EPD parser convert each of
//! those to a `GameRecord`, which is the tags and the movetext that the PGN reader takes.

mod batch;
mod epd;
mod error;
mod event;
mod files;
mod game_record;
mod instant;
mod json;
mod lines;
mod names;
mod raw;
mod tables;
#[cfg(test)]
mod tests;
mod unpack;

pub use batch::InputBatch;
pub use event::{FileEnd, InputEvent};
pub use files::Inputs;
pub use names::ExpectedContent;
pub use tables::column_summary::ColumnSummary;
pub use tables::fields::ChosenColumns;
pub use unpack::{UnpackOptions, Unpacker};
