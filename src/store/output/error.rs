//! This module defines the errors for a result that cannot be written in the requested format or with the requested
//! options.

use std::path::PathBuf;

use plyscan_engine::chess::NoSuchLine;
use plyscan_engine::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("this format is not for a terminal; name a file with -o")]
    BinaryOnTerminal,
    #[error("{}: this command does not write .{found}, but only .{written}", path.display())]
    OtherFormat { path: PathBuf, found: String, written: String },
    #[error("this result has no games to write as {}", .0.to_uppercase())]
    NoGames(&'static str),
    #[error("game {game} has no ply {ply}")]
    NoSuchPly { game: u64, ply: usize },
    #[error("game {game}: {source}")]
    NoSuchLine { game: u64, source: NoSuchLine },
    #[error("a worksheet has at most {0} diagrams; ask for fewer rows, as with --limit or --sample")]
    TooManyDiagrams(usize),
    #[error("the worksheet would be empty: {0}")]
    EmptyWorksheet(String),
    #[error("{flag} needs --format {formats}")]
    NeedsFormat { flag: &'static str, formats: &'static str },
    #[error("{purpose} needs an integer column {column} in the result")]
    NoIntegerColumn { purpose: String, column: &'static str },
    #[error("there is no {0} {1}")]
    OutOfRange(&'static str, i64),
    #[error("cannot write CSV: {0}")]
    Csv(#[from] csv::Error),
}

impl Invalid for OutputError {}
