//! A result that cannot be written in the format asked for.

use std::path::PathBuf;

use crate::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("this format is not for a terminal; name a file with -o")]
    BinaryOnTerminal,
    #[error("{}: this command does not write .{found}, but only .{written}", path.display())]
    OtherFormat { path: PathBuf, found: String, written: String },
    #[error("this result has no games to write as PGN")]
    NoGames,
    #[error("{purpose} needs an integer column {column} in the result")]
    NoIntegerColumn { purpose: &'static str, column: &'static str },
    #[error("there is no game {0}")]
    NegativeId(i64),
    #[error("cannot write CSV: {0}")]
    Csv(#[from] csv::Error),
}

impl Invalid for OutputError {}
