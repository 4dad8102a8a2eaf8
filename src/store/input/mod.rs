//! This module reads games from files, folders and archives, in any of the formats that people have them in.
//!
//! One thread unpacks each input, tells its format by its content, and cuts it into
//! [`InputBatch`]es of records. Any thread can then read a batch. A record of a format other than PGN is turned
//! into PGN first, so all formats share one reader, one set of limits and one kind of reject.
//!
//! [`Inputs`] lists the files, and `Unpacker` unpacks each and sends [`InputEvent`]s. Outside PGN, a batch holds
//! `RawRecord`s. `JsonReader`, `Heading` (for the rows of CSV and Parquet) and the EPD parser convert each of
//! those to a `GameRecord`, which is the tags and the movetext that the PGN reader takes. The games of a
//! ChessBase or Scid database, which has several files, come from `databases`.

mod batch;
pub mod databases;
mod epd;
mod error;
mod files;
mod game_record;
mod instant;
mod json;
mod raw;
mod tables;
#[cfg(test)]
mod tests;
mod unpack;

pub use batch::{FileEnd, InputBatch, InputEvent};
pub use files::Inputs;
pub use tables::column_summary::ColumnSummary;
pub use tables::fields::ChosenColumns;
pub use tables::parquet::guarded;
pub use unpack::format::ExpectedContent;
pub use unpack::{UnpackOptions, Unpacker};
