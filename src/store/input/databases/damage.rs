//! This module has the two errors of a damaged database. One costs a game, and the other ends the reading.

use std::fmt::Display;
use std::io;

/// The reason why a game cannot be decoded, as the user reads it.
#[derive(Clone, Debug)]
pub struct Damage(pub String);

impl Damage {
    pub fn new(reason: impl Into<String>) -> Damage {
        Damage(reason.into())
    }
}

/// Returns the error for a file of a database that cannot be used at all.
pub fn damaged(extension: &str, reason: impl Display) -> io::Error {
    io::Error::other(format!("the database is damaged: in its .{extension}, {reason}"))
}
