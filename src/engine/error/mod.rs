//! This module defines the errors that the library returns.
//!
//! Callers see [`Error`], whose variants are part of the public API. One of them holds a [`QueryError`], which points
//! into a query's text. Inside plyscan, each module has its own error type, which is converted to an `Error` when it
//! leaves the module.

#![warn(missing_docs)]

mod query;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use arrow_schema::ArrowError;

pub use self::query::{QueryError, QueryErrorKind};

/// Any failure of plyscan. The message names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A query or a library file is malformed.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The error that the operating system reported.
        source: io::Error,
    },
    /// An input cannot be compiled.
    #[error("{input}: {reason}")]
    Input {
        /// The file, and the line if one is at fault.
        input: String,
        /// The reason why the input cannot be compiled.
        reason: String,
    },
    /// A folder cannot be opened, or written, as a corpus.
    #[error("{}: {kind}", path.display())]
    Corpus {
        /// The folder.
        path: PathBuf,
        /// The reason why the folder cannot be used.
        kind: CorpusErrorKind,
    },
    /// A file of a corpus is not as it was written.
    #[error("{} is damaged: {what}; restore it, or compile the corpus again", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// A description of the damage.
        what: String,
    },
    /// A chess engine is missing, or has crashed, hung or broken the protocol.
    #[error("{0}")]
    Engine(String),
    /// A SQL statement is malformed, or failed.
    #[error("{0}")]
    Sql(String),
    /// A SQL statement needs more memory than the limit of its session allows.
    #[error("{0}")]
    MemoryLimit(String),
    /// An argument has no meaning, or the data does not suit the request.
    #[error("{0}")]
    Invalid(String),
    /// plyscan or the system has failed through no fault of the request, as when no thread can be started.
    #[error("{0}")]
    Internal(String),
    /// The user interrupted the work.
    #[error("cancelled")]
    Cancelled,
}

/// The reason why a path cannot be opened, or written, as a corpus.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CorpusErrorKind {
    /// Nothing is at the path.
    #[error("no such corpus or file")]
    Missing,
    /// The folder has no manifest.
    #[error("not a corpus: it has no plyscan.json; `plyscan compile` makes one from PGN")]
    NoManifest,
    /// A later release has written the corpus.
    #[error("its format version {found} is newer than this plyscan reads ({known}); upgrade plyscan")]
    TooNew {
        /// The format version of the corpus.
        found: u64,
        /// The latest format version that this plyscan reads.
        known: u32,
    },
    /// A later release has added a part with this name, without which the corpus cannot be read.
    #[error("it has a part {0:?} that this plyscan cannot read; upgrade plyscan")]
    UnknownPart(String),
    /// The path of a corpus to be written is a file.
    #[error("is a file, and a corpus is a folder")]
    File,
    /// The path is a pipe.
    #[error("a pipe cannot stand for a corpus; compile it first")]
    Pipe,
    /// Lean games were to be added to a corpus that is not lean.
    #[error("is not lean, and lean games would be missing from its plies folder")]
    NotLean,
    /// The Parquet files of the plies were asked of a lean corpus.
    #[error("is lean, and stores no plies Parquet; query its table plies, or export that")]
    Lean,
    /// A new corpus was to be made where one is already.
    #[error("already holds a corpus; add to it with --append, or replace it with --overwrite")]
    Occupied,
    /// A new corpus was to be made among other files.
    #[error(
        "is not empty, and not a corpus; choose another folder, or write beside its files with --overwrite"
    )]
    NotEmpty,
    /// Another process is writing to the corpus. A later attempt may succeed.
    #[error("another process is writing to this corpus")]
    Locked,
    /// The corpus has been changed since it was opened.
    #[error("has been changed since it was opened; open it again")]
    Changed,
    /// The path of a corpus to be changed names several corpora.
    #[error(
        "names several corpora, which can only be read as one; name one of them, or make one with `plyscan join`"
    )]
    Union,
    /// A folder among the corpora of a union has segments, but no manifest.
    #[error(
        "is part of a corpus, without its plyscan.json; if it is being copied, wait until that ends, and otherwise restore or remove it"
    )]
    Incomplete,
    /// The server has no manifest below the URL.
    #[error(
        "no corpus is at this URL, as it has no plyscan.json; `plyscan compile` takes the URL of a file of games"
    )]
    NotAtUrl,
    /// The path of something to be written is a URL.
    #[error("is a URL, which plyscan can only read; write to a disk, and upload the result")]
    ReadOnlyUrl,
}

impl CorpusErrorKind {
    #[doc(hidden)]
    pub fn at(self, path: &Path) -> Error {
        Error::Corpus { path: path.to_owned(), kind: self }
    }
}

/// A result whose error is plyscan's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A marker for a module's own error type that callers see as [`Error::Invalid`].
pub trait Invalid: std::error::Error {}

impl<E: Invalid> From<E> for Error {
    fn from(error: E) -> Error {
        Error::Invalid(error.to_string())
    }
}

impl Error {
    /// Returns a function for `map_err` that attaches `path` to an I/O error.
    #[doc(hidden)]
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { path: path.to_owned(), source }
    }

    #[doc(hidden)]
    pub fn input(input: impl Display, reason: impl Display) -> Error {
        Error::Input { input: input.to_string(), reason: reason.to_string() }
    }

    #[doc(hidden)]
    pub fn damaged(path: &Path, what: impl Into<String>) -> Error {
        Error::Damaged { path: path.to_owned(), what: what.into() }
    }

    /// Recovers one of our errors that has travelled through another library.
    #[doc(hidden)]
    pub fn from_boxed(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
        let error = match error.downcast::<io::Error>() {
            Ok(io) => return io.downcast().unwrap_or_else(|io| Error::Invalid(io.to_string())),
            Err(other) => other,
        };
        error.downcast().map_or_else(|other| Error::Invalid(other.to_string()), |ours| *ours)
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Error {
        match error {
            ArrowError::ExternalError(inner) => Error::from_boxed(inner),
            ArrowError::IoError(_, io) => Error::from_boxed(io.into()),
            // This is about a user's file. The errors of a corpus's Parquet files keep their kind, and do not come here.
            ArrowError::ParquetError(text) => {
                Error::Invalid(text.trim_start_matches("External: ").to_owned())
            }
            other => Error::Invalid(other.to_string()),
        }
    }
}
