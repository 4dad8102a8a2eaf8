//! This module keeps a spreadsheet from taking the text of a CSV cell for a formula.
//!
//! Names and tags come from other people's files, and a formula can fetch an address or start a program. Every writer
//! of CSV passes its text cells and headings through [`guard_formulas`], which only ever inserts apostrophes.
//! The reader of tables takes them out again.

use std::borrow::Cow;

/// The characters that start a formula. Spreadsheets for East Asia also accept the full-width forms.
const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet that expects semicolons or tabs ignores our quotes, and so starts a new cell after each of these.
const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

/// Puts an apostrophe wherever a spreadsheet could start a formula: at the start of the cell, and after a semicolon, a
/// tab or a line break. The result is borrowed if nothing had to change.
pub fn guard_formulas(cell: &str) -> Cow<'_, str> {
    // Some spreadsheets drop these before they look for a formula.
    let starts_with_control = cell.starts_with(['\t', '\r', '\n']);
    if !starts_with_control && !cell.split_inclusive(BREAKS).any(is_formula) {
        return Cow::Borrowed(cell);
    }
    let mut guarded = String::from(if starts_with_control { "'" } else { "" });
    for part in cell.split_inclusive(BREAKS) {
        if is_formula(part) {
            guarded.push('\'');
        }
        guarded.push_str(part);
    }
    Cow::Owned(guarded)
}

/// Returns the text from which [`guard_formulas`] makes `cell`, or `None` if the cell has no such apostrophes.
pub(super) fn unguard_formulas(cell: &str) -> Option<String> {
    let rest = cell.strip_prefix('\'').filter(|rest| rest.starts_with(['\t', '\r', '\n'])).unwrap_or(cell);
    let plain: String = rest
        .split_inclusive(BREAKS)
        .map(|part| part.strip_prefix('\'').filter(|formula| is_formula(formula)).unwrap_or(part))
        .collect();
    (plain != cell && guard_formulas(&plain) == cell).then_some(plain)
}

/// Returns whether a spreadsheet could take `part` for a formula. `part` includes the break that ends it. A formula can
/// go on past a tab or a line break, but not past a semicolon.
fn is_formula(part: &str) -> bool {
    let text = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
    if !text.starts_with(SIGNS) {
        return false;
    }
    let text = text.strip_suffix(';').unwrap_or(text).trim_end_matches(' ');
    !is_only_signs(text) && !is_signed_number(text)
}

/// Text such as `-`, `+/-` or `--:--` has no operand, so nothing can be computed from it.
fn is_only_signs(text: &str) -> bool {
    text.chars().all(|letter| SIGNS.contains(&letter) || "/:.? ".contains(letter))
}

/// Returns whether `text` is a number with a sign. The number may have a decimal comma, an exponent or a percent sign.
fn is_signed_number(text: &str) -> bool {
    let Some(digits) = text.strip_prefix(['+', '-']) else { return false };
    let digits = digits.strip_suffix('%').unwrap_or(digits);
    digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && digits.replace(',', ".").parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_guarded_wherever_a_cell_could_start() {
        for (cell, guarded) in [
            ("=1+1", "'=1+1"),
            ("=1", "'=1"),
            ("  @SUM(A1)", "'  @SUM(A1)"),
            ("-2+3", "'-2+3"),
            ("-inf", "'-inf"),
            ("＝A1", "'＝A1"),
            ("Open;=A1;+B1", "Open;'=A1;'+B1"),
            ("Open; \"=A1\"", "Open;' \"=A1\""),
            ("a\t=A1\r\n-B1", "a\t'=A1\r\n'-B1"),
            ("-1\n*A1", "'-1\n*A1"),
            ("\t=A1", "'\t'=A1"),
        ] {
            assert_eq!(guard_formulas(cell), guarded);
            assert_eq!(unguard_formulas(guarded).as_deref(), Some(cell));
        }
    }

    #[test]
    fn harmless_text_stays_as_it_is() {
        for cell in [
            "", "-", "+", "=", "+/-", "--:--", "-5", "+0.31", "-1,5", "-2e-3", "-5%", "1-0", "a=b",
            "a;-;-3;b",
        ] {
            assert!(matches!(guard_formulas(cell), Cow::Borrowed(_)), "{cell}");
        }
    }
}
