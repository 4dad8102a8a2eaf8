//! What the command says besides its results.

use std::io::{self, Write};

use crate::report::{printable, thousands};

/// A line on standard error, which may be closed.
pub fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", printable(line.as_ref()));
}

/// `1 game`, `2,000 games`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

pub fn warn(line: impl AsRef<str>) {
    say(format!("warning: {}", line.as_ref()));
}
