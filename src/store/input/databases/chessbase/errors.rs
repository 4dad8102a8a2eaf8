//! This module words the errors of the `cbvault` crates for the user.

use std::io;

use cbvault_format::error::Error;

use crate::database_files::lower_extension;
use crate::input::databases::damage::damaged;

/// Returns an error of the crate without its path and its offset, which may be those of a temporary copy.
pub fn reason(error: &Error) -> String {
    match error {
        Error::Corrupt { detail, .. } | Error::Move { detail, .. } => detail.clone(),
        Error::Io { source, .. } => source.to_string(),
        _ => "a record is cut off".to_owned(),
    }
}

/// Returns the error for a file that the crate cannot open.
pub fn unusable(error: Error) -> io::Error {
    let extension = error.path().and_then(lower_extension).unwrap_or_default();
    let advice = if extension == "cbe" { "; the database opens without that file" } else { "" };
    damaged(&extension, reason(&error) + advice)
}
