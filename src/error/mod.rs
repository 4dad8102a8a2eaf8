//! What can go wrong.
//!
//! [`Error`] is what callers see, and its variants are promised. Inside, each module names its
//! failures with a type of its own, which turns into an `Error` on the way out.

mod query;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use arrow::error::ArrowError;
use parquet::errors::ParquetError;

pub use self::query::{QueryError, QueryErrorKind};

/// Any failure of plyscan. Its text names the cause.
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
        /// What the system said.
        source: io::Error,
    },
    /// An input cannot be compiled.
    #[error("{input}: {reason}")]
    Input {
        /// The file, and the line if one is at fault.
        input: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A folder cannot be opened, or written, as a corpus.
    #[error("{}: {reason}", path.display())]
    Corpus {
        /// The folder.
        path: PathBuf,
        /// Why not.
        reason: String,
    },
    /// A file of a corpus is not as it was written.
    #[error("{} is damaged: {what}; restore it, or compile the corpus again", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// How that shows.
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

/// A module's own error type that callers see as [`Error::Invalid`].
pub(crate) trait Invalid: std::error::Error {}

impl<E: Invalid> From<E> for Error {
    fn from(error: E) -> Error {
        Error::Invalid(error.to_string())
    }
}

impl Error {
    /// For `map_err`: an I/O error with the file that it is about.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { path: path.to_owned(), source }
    }

    pub(crate) fn input(input: impl Display, reason: impl Display) -> Error {
        Error::Input { input: input.to_string(), reason: reason.to_string() }
    }

    pub(crate) fn damaged(path: &Path, what: impl Into<String>) -> Error {
        Error::Damaged { path: path.to_owned(), what: what.into() }
    }

    /// Recovers one of our errors that has travelled through another library.
    pub(crate) fn from_boxed(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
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

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Error {
        match error {
            ParquetError::External(inner) => Error::from_boxed(inner),
            other => Error::Invalid(other.to_string()),
        }
    }
}
