//! This module builds and recognises the errors that end the reading of an input: it holds no games, is cut off, is
//! damaged, or passes a limit.
//!
//! Each is an `io::Error`, because it has to pass through the readers of other crates.

use std::fmt::Display;
use std::io::{self, Read};

#[derive(Debug, thiserror::Error)]
enum InputFailure {
    #[error("{0}")]
    NoGames(String),
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    PastLimit(String),
}

/// Returns the error for an input that holds something other than games.
pub fn no_games(reason: impl Display) -> io::Error {
    io::Error::other(InputFailure::NoGames(reason.to_string()))
}

pub fn is_no_games(error: &io::Error) -> bool {
    matches!(as_failure(error), Some(InputFailure::NoGames(_)))
}

/// Returns the error for an input that passes a limit. Such an input is not reported as damaged.
pub fn past_limit(reason: impl Display) -> io::Error {
    io::Error::other(InputFailure::PastLimit(reason.to_string()))
}

pub fn cut_off(reason: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, reason.to_string())
}

pub fn is_cut_off(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::UnexpectedEof
}

/// Marks a decoder's error as damage to the archive. An error that an inner reader has already classified stays as it
/// is.
pub fn damaged(error: io::Error) -> io::Error {
    if is_cut_off(&error) || as_failure(&error).is_some() {
        return error;
    }
    io::Error::other(InputFailure::Damaged(format!("the archive is damaged or truncated ({error})")))
}

fn as_failure(error: &io::Error) -> Option<&InputFailure> {
    error.get_ref()?.downcast_ref()
}

/// A decoder, whose errors say that the archive is at fault.
pub struct Decoding<R>(pub R);

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(damaged)
    }
}
