//! Parses the dates and times that tables and JSON hold: ISO 8601, Unix time, a spreadsheet's day numbers and bare
//! digits.
//!
//! None of them states its notation, so a number counts as a date only if it gives a plausible year. [`DateOrder`]
//! settles from a whole column whether the day or the month comes first.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDateTime, Utc};

/// The years in which a number is believed to be the date of a game.
const YEARS: std::ops::Range<i32> = 1400..2130;
/// Spreadsheets count days from 1899-12-30. This is their number for 1970-01-01.
const SERIAL_OF_1970: f64 = 25_569.0;

/// Reads a number or ISO 8601. A time without a zone is taken for UTC.
pub fn read(text: &str) -> Option<NaiveDateTime> {
    let with_zone = || Some(text.parse::<DateTime<Utc>>().ok()?.naive_utc());
    let without_zone = || text.replace(' ', "T").replacen('.', "-", dots_in_date(text)).parse().ok();
    let compact = || {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        let with_seconds = format!("{digits:0<14}");
        let instant = NaiveDateTime::parse_from_str(with_seconds.get(..14)?, "%Y%m%d%H%M%S").ok()?;
        YEARS.contains(&instant.year()).then_some(instant)
    };
    if is_compact(text) {
        return compact();
    }
    from_number(text).or_else(with_zone).or_else(without_zone)
}

/// Whether the digits spell a date and a time of day, as `202401311530` and `310120241530` do.
fn is_compact(text: &str) -> bool {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    if ![12, 14, 17].contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let pair = |index: usize| digits[2 * index..2 * index + 2].parse::<u32>().unwrap_or(0);
    let is_date = |century: u32, month: u32, day: u32| {
        (19..=20).contains(&century) && (1..=12).contains(&month) && (1..=31).contains(&day)
    };
    let has_date = is_date(pair(0), pair(2), pair(3))
        || is_date(pair(2), pair(1), pair(0))
        || is_date(pair(2), pair(0), pair(1));
    has_date && pair(4) < 24 && pair(5) < 60
}

fn dots_in_date(text: &str) -> usize {
    text.bytes().take("2024.01.31".len()).filter(|&byte| byte == b'.').count()
}

/// Reads a spreadsheet's number of a day, or the seconds, milliseconds, microseconds or nanoseconds
/// since 1970. The size of the number tells which it is. `2024`, `20240131` and `202401311530` are none of them.
pub fn from_number(text: &str) -> Option<NaiveDateTime> {
    if is_compact(text) {
        return None;
    }
    let number: f64 = text.parse().ok()?;
    let seconds = match number.abs() {
        10_000.0..80_000.0 => (number - SERIAL_OF_1970) * 86_400.0,
        1e8..5e9 => number,
        5e9..2e13 => number / 1e3,
        2e13..2e16 if text.len() != "20240131120000".len() => number / 1e6,
        2e16..2e19 => number / 1e9,
        _ => return None,
    };
    let instant = DateTime::from_timestamp(seconds.floor() as i64, 0)?.naive_utc();
    YEARS.contains(&instant.year()).then_some(instant)
}

/// Whether the text has the time of day. A spreadsheet rounds it away when it saves `1.50421E+12`.
pub fn shows_time(text: &str) -> bool {
    let digits = text.split(['E', 'e']).next().unwrap_or(text).bytes().filter(u8::is_ascii_digit);
    digits.count() >= 9
}

pub fn pgn_date(instant: NaiveDateTime) -> String {
    instant.format("%Y.%m.%d").to_string()
}

/// The order of day and month in a column of dates such as `03/02/2022`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    /// Infers the order from a number above 12. Returns `None` if no cell shows the order, or if two cells disagree.
    pub fn from_values<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> Option<DateOrder> {
        let mut shown = cells.filter_map(|cell| match with_year_last(&cell)? {
            (13.., ..=12, _) => Some(DateOrder::DayFirst),
            (..=12, 13.., _) => Some(DateOrder::MonthFirst),
            _ => None,
        });
        let first = shown.next()?;
        shown.all(|other| other == first).then_some(first)
    }

    /// Returns the date in PGN's form, or `None` if the cell is not a date that needs this order to be read.
    pub fn pgn_date(self, cell: &str) -> Option<String> {
        let (first @ ..=12, second @ ..=12, year) = with_year_last(cell)? else { return None };
        let (month, day) = if self == DateOrder::DayFirst { (second, first) } else { (first, second) };
        Some(format!("{year}.{month:02}.{day:02}"))
    }
}

/// Returns the three numbers of a date that ends in its year.
fn with_year_last(cell: &str) -> Option<(u32, u32, u32)> {
    if cell.len() == "31012024".len()
        && let Ok(digits) = cell.parse::<u32>()
    {
        let (first, second, year) = (digits / 1_000_000, digits / 10_000 % 100, digits % 10_000);
        return (first <= 31 && YEARS.contains(&(year as i32))).then_some((first, second, year));
    }
    let mut numbers = cell.split(['/', '.', '-', ' ']).map(|part| part.parse().ok());
    let (first, second, year) = (numbers.next()??, numbers.next()??, numbers.next()??);
    (first <= 31 && year >= 1000).then_some((first, second, year))
}
