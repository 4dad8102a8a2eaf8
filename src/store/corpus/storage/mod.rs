//! This module handles the files of a corpus as bytes: it reads ranges of them, checks their pages, and writes, locks
//! and retires them.
//!
//! Nothing here knows what the bytes mean. All reading goes through the traits in [`files`].

pub mod files;
pub mod lock;
pub mod protected;
pub mod remote_folder;
pub mod sink;
mod sparse_buffer;
pub mod trash;
pub mod verified_bytes;

use std::io;

/// Returns `None` if the file does not exist, and passes any other error on. An I/O error on a network or a failing
/// disk must not be mistaken for proof that the corpus lacks a file.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
