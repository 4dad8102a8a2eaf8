//! This module recognises what the text of one cell stands for: a missing value, a number or a date.
//!
//! Programs and countries write these differently. Each function looks at one cell alone, so a notation that can be
//! read in two ways is left for the caller to settle from the whole column.

use std::borrow::Cow;

use plyscan_engine::pgn;
use unicode_normalization::UnicodeNormalization;

/// What R, pandas, databases and spreadsheets write where they have no value.
const MISSING: [&str; 20] = [
    "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N", "#N/A", "#NV", "#DIV/0!",
    "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#ERROR!",
];

/// What people type where they have no number.
const NO_NUMBER: [&str; 12] =
    ["n.a.", "n/d", "nil", "none", "missing", "unknown", "unrated", "unr", "unr.", "tbd", "x", "*"];

/// Whether a program wrote the cell to say that it has no value.
pub fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.contains(&cell)
}

/// Whether the cell is what a spreadsheet shows for a formula that failed, such as `#REF!` or `#NAME?`.
pub fn is_spreadsheet_error(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(' ')
}

/// Whether a line begins with a cell such as `#N/A` or `#REF!`, and so is no comment.
pub(super) fn begins_with_error_value(line: &[u8]) -> bool {
    let Some(end) = line.iter().position(|byte| b",;\t|\n".contains(byte)) else { return false };
    let cell = String::from_utf8_lossy(&line[..end]);
    line[end] != b'\n' && (is_missing(&cell) || is_spreadsheet_error(&cell))
}

/// Whether the cell says that there is no value, in a column of numbers or dates.
pub(super) fn is_missing_number(cell: &str) -> bool {
    is_spreadsheet_error(cell)
        || cell.chars().all(|sign| matches!(sign, '-' | '–' | '—' | '?' | '.'))
        || MISSING.iter().chain(&NO_NUMBER).any(|word| word.eq_ignore_ascii_case(cell))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CellNumber {
    Integer(i64),
    Float(f64),
}

impl CellNumber {
    /// Reads a number as programs write it, and also `2½`, a typeset minus sign and full-width digits.
    pub fn parse(cell: &str) -> Option<CellNumber> {
        let text = if cell.is_ascii() {
            Cow::Borrowed(cell)
        } else {
            let is_full_width = |sign: char| ('！'..='～').contains(&sign);
            let plain =
                |sign: char| if is_full_width(sign) { sign.nfkc().next().unwrap_or(sign) } else { sign };
            Cow::Owned(cell.replace('½', ".5").replace('−', "-").chars().map(plain).collect())
        };
        if let Ok(integer) = text.parse() {
            return Some(CellNumber::Integer(integer));
        }
        // A float would lose the last digits of a longer whole number.
        let is_whole = text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
        text.parse().ok().filter(|float: &f64| !is_whole && !float.is_nan()).map(CellNumber::Float)
    }

    pub fn to_float(self) -> f64 {
        match self {
            CellNumber::Integer(integer) => integer as f64,
            CellNumber::Float(float) => float,
        }
    }
}

/// Returns the whole number that a cell has in a form such as `1810.0` or `1.81E+03`. `2.000` gives `None`, because it
/// may mean 2000.
pub fn whole_number(cell: &str) -> Option<i64> {
    match CellNumber::parse(cell)? {
        CellNumber::Integer(integer) => Some(integer),
        CellNumber::Float(float) => (float.fract() == 0.0 && !cell.ends_with(".000")).then_some(float as i64),
    }
}

/// Whether the cell is a number in some notation: `1,810`, `12,5`, `1 810` or `1'810`.
pub(super) fn is_grouped_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-']);
    let mut groups = digits.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    let (first, last) = (groups.next().unwrap_or(""), groups.next_back().unwrap_or("0"));
    let has_decimals = digits.strip_suffix(last).is_some_and(|before| before.ends_with([',', '.']));
    is_digits(first)
        && groups.all(|group| is_digits(group) && group.len() == 3)
        && is_digits(last)
        && (has_decimals || last.len() == 3 || first == digits)
}

/// Whether the cell is numbers with signs between them, as the time control `180+2`, the result `1-0`
/// and the round `3.1.2` are. A column that has one is text, though it may have `600` too.
pub(super) fn is_code(cell: &str) -> bool {
    let is_number =
        |part: &str| !part.is_empty() && part.chars().all(|sign| sign.is_ascii_digit() || sign == '½');
    cell.split(['+', '-', '/', ':', '|', '.']).all(is_number)
        && CellNumber::parse(cell).is_none()
        && !is_grouped_number(cell)
}

/// Whether the cell is a number with a currency sign, a percent sign or a usual unit.
pub(super) fn is_number_with_unit(cell: &str) -> bool {
    const UNITS: [&str; 17] = [
        "ms", "s", "sec", "min", "h", "years", "cm", "m", "km", "g", "kg", "pts", "points", "elo", "usd",
        "eur", "gbp",
    ];
    let is_unit = |word: &str| UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(word));
    let number = cell.rsplit_once(' ').filter(|(_, word)| is_unit(word)).map_or(cell, |(number, _)| number);
    let bare = number.trim_matches(['$', '€', '£', '¥', '₹', '%', ' ', '\u{a0}']);
    bare.len() < cell.len() && is_grouped_number(bare)
}

pub(super) fn is_number_or_date(cell: &str) -> bool {
    CellNumber::parse(cell).is_some()
        || is_grouped_number(cell)
        || is_number_with_unit(cell)
        || CellDate::parse(cell.split(['T', ' ']).next().unwrap_or(cell)).is_some()
        || CellDate::parse(cell).is_some()
}

/// The two readings of a date. They are equal if its notation leaves no doubt, and one that is not in the calendar is
/// `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellDate {
    /// The date if the day comes before the month, as in `31/01/2024`.
    pub day_first: Option<chrono::NaiveDate>,
    /// The date if the month comes before the day, as in `01/31/2024`.
    pub month_first: Option<chrono::NaiveDate>,
}

impl CellDate {
    /// Reads a whole date that has a year of four digits, and nothing else.
    pub fn parse(cell: &str) -> Option<CellDate> {
        let parts: Vec<&str> =
            cell.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
        let [first, second, third] = parts[..] else { return None };
        let number = |part: &str| part.parse::<u32>().ok().filter(|_| part.len() <= 4);
        let date = |year: u32, month: u32, day: u32| chrono::NaiveDate::from_ymd_opt(year as i32, month, day);
        let certain = |date: Option<chrono::NaiveDate>| CellDate { day_first: date, month_first: date };
        let read = match (number(first), number(second), number(third)) {
            (Some(year), Some(month), Some(day)) if first.len() == 4 => certain(date(year, month, day)),
            // Those who write a date with points put the day first.
            (Some(day), Some(month), Some(year)) if third.len() == 4 && cell.contains('.') => {
                certain(date(year, month, day))
            }
            (Some(one), Some(other), Some(year)) if third.len() == 4 => {
                CellDate { day_first: date(year, other, one), month_first: date(year, one, other) }
            }
            (Some(day), None, Some(year)) if third.len() == 4 => {
                certain(date(year, pgn::month_number(second)?, day))
            }
            (None, Some(day), Some(year)) if third.len() == 4 => {
                certain(date(year, pgn::month_number(first)?, day))
            }
            _ => return None,
        };
        read.day_first.or(read.month_first).map(|_| read)
    }
}
