//! Distinguishes a missing file from a failed system call.
//!
//! An I/O error on a network or a failing disk must not be mistaken for proof that the corpus lacks a file.

use std::io;

/// Returns `None` if the file does not exist, and passes any other error on.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
