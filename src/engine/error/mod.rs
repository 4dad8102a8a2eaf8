//! Defines the errors that the library returns.
//!
//! Callers see [`Error`], whose variants are part of the public API. One of them holds a [`QueryError`], which points
//! into a query's text. Inside the crate, each module has its own error type, which is converted to an `Error` when it
//! leaves the module.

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
    #[error("{}: {reason}", path.display())]
    Corpus {
        /// The folder.
        path: PathBuf,
        /// The reason why the folder cannot be used.
        reason: String,
    },
    /// A file of a corpus is not as it was written.
    #[error("{} is damaged: {what}; restore it, or compile the corpus again", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// A description of the damage.
        what: String,
    },
    /// A SQL statement is malformed, or failed.
    #[error("{0}")]
    Sql(String),
    /// An argument has no meaning, or the data does not suit the request.
    #[error("{0}")]
    Invalid(String),
    /// The user interrupted the work.
    #[error("cancelled")]
    Cancelled,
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
            // The Parquet reader keeps only the text of our errors.
            ArrowError::ParquetError(text) => {
                Error::Invalid(text.trim_start_matches("External: ").to_owned())
            }
            other => Error::Invalid(other.to_string()),
        }
    }
}
