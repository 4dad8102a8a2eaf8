//! Prints notices and warnings. They go to standard error, so that they never mix with the results on standard output.

use std::io::{self, Write};

use plyscan_store::output::{printable, thousands};

/// Prints a line on standard error, after making its text safe for a terminal. It ignores a failure, because the stream
/// may be closed.
pub fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", printable(line.as_ref()));
}

/// Formats a number with its noun, as in `1 game` or `2,000 games`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

pub fn warn(line: impl AsRef<str>) {
    say(format!("warning: {}", line.as_ref()));
}
