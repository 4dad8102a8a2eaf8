//! This module writes numbers for the sentences of messages and reports.

/// Formats a number with thousands separators, as in `34,503,182`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Formats a number with its noun, as in `1 game` or `2,000 games`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}
