//! This module defines the errors that the command line raises itself, when a command cannot be carried out as it was
//! given.
//!
//! Each of them converts into the `Invalid` variant of the crate's public error.

use std::path::PathBuf;

use plyscan_engine::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[cfg(not(feature = "sql"))]
    #[error(
        "this plyscan was built without SQL, which this command needs; install it with its default features"
    )]
    NoSql,
    #[cfg(not(feature = "cluster"))]
    #[error("this plyscan was built without clusters; install it with --features cluster")]
    NoCluster,
    #[error("a count is a number, and cannot be written as {}", .0.to_uppercase())]
    CountAsGames(&'static str),
    #[error("a file of this format holds one result, and the SQL gives several; run them one at a time")]
    SeveralResults,
    #[error("{} is named for two outputs", .0.display())]
    OutputTwice(PathBuf),
    #[error("{} is not empty; choose another folder", .0.display())]
    FolderNotEmpty(PathBuf),
    #[error("that is a huge export; narrow it with --where, or confirm it with --yes")]
    HugeExport,
    #[error("{} may hold the only copy of rejects that were cleared earlier; write to a new file", .0.display())]
    RejectsReplaced(PathBuf),
    #[error("nothing was changed")]
    Declined,
    #[error("a picture has no room for --themes")]
    ThemesInPicture,
    #[error("{0:?} is not a format")]
    NotAFormat(String),
    #[error("{0:?} is not a whole number")]
    NotANumber(String),
    #[error("there is no such command; .help lists them")]
    NoShellCommand,
    #[cfg(feature = "sql")]
    #[error("the terminal cannot be read: {0}")]
    Terminal(rustyline::error::ReadlineError),
}

impl Invalid for CommandError {}
