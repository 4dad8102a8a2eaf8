//! Tells a file that is not there from a call that failed. Only the first is an answer: a corpus on a network or a
//! failing disk must not be taken for one that lacks a file.

use std::io;

/// Gives `None` if the file does not exist, and passes any other error on.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
