//! This module parses the dates and times that tables and JSON hold: ISO 8601, Unix time, a spreadsheet's day numbers
//! and bare digits.
//!
//! None of them states its notation, so a number counts as a date only if a game can have been played then.
//! [`DateNotation`] settles from a whole column what one cell leaves open.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::SystemTime;

use chrono::{DateTime, Datelike, NaiveDateTime, Utc};

use crate::table::from_serial_date;

/// The years in which digits are believed to spell the date of a game.
const YEARS: std::ops::Range<i32> = 1400..2130;
/// No program recorded the second at which a game began before this year.
const FIRST_YEAR_ONLINE: i32 = 1990;
const DAY_SECONDS: i64 = 86_400;

/// The latest Unix time of a game. A year is added to the present, for games that are only scheduled. A clock that shows
/// a time before 2026 is not believed.
static LATEST: LazyLock<i64> = LazyLock::new(|| {
    const START_OF_2026: i64 = 1_767_225_600;
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64);
    now.max(START_OF_2026) + 366 * DAY_SECONDS
});

/// Reads a number or ISO 8601, without regard to other cells.
pub fn read(text: &str) -> Option<NaiveDateTime> {
    DateNotation::default().instant(text)
}

/// How one column writes its dates, as far as its first rows show it.
#[derive(Clone, Copy, Debug, Default)]
pub struct DateNotation {
    order: Option<DateOrder>,
    /// Whether the column's long numbers spell dates, so that one which may also be a Unix time is none.
    spells_dates: bool,
}

impl DateNotation {
    pub fn from_values(cells: &[Cow<'_, str>]) -> DateNotation {
        let spells_dates = cells.iter().any(|cell| is_compact(cell) && from_number(cell).is_none())
            && cells.iter().all(|cell| is_compact(cell) || from_number(cell).is_none());
        let dates = cells.iter().map(|cell| if spells_dates { without_time(cell) } else { cell });
        DateNotation { order: DateOrder::from_values(dates), spells_dates }
    }

    /// Reads a number or ISO 8601. A time without a zone is taken for UTC.
    pub fn instant(self, text: &str) -> Option<NaiveDateTime> {
        let with_zone = || Some(text.parse::<DateTime<Utc>>().ok()?.naive_utc());
        let without_zone = || text.replace(' ', "T").replacen('.', "-", dots_in_date(text)).parse().ok();
        self.number(text).or_else(|| from_compact(text)).or_else(with_zone).or_else(without_zone)
    }

    /// Returns the date in a form that the PGN reader knows, or `None` if the cell can be left to it as it is.
    pub fn pgn_date(self, text: &str) -> Option<String> {
        if let Some(instant) = self.number(text) {
            return Some(pgn_date(instant));
        }
        let date = without_time(text);
        let in_order = self.order.and_then(|order| order.pgn_date(date));
        // The PGN reader does not know `3101202415`, which it could not tell from a Unix time.
        let has_hour_after_year =
            digits_of(text).len() == 10 && is_compact(text) && with_year_last(date).is_some();
        in_order.or_else(|| has_hour_after_year.then(|| date.to_owned()))
    }

    fn number(self, text: &str) -> Option<NaiveDateTime> {
        if self.spells_dates && is_compact(text) { None } else { from_number(text) }
    }
}

/// Drops the `.0` that pandas gives to whole numbers among which one is missing.
fn digits_of(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

/// Cuts the time of day from digits such as `310120241530`. Other text stays as it is.
fn without_time(text: &str) -> &str {
    if is_compact(text) { &text[.."31012024".len()] } else { text }
}

/// Reads digits that spell the year, the month, the day and a time of day.
fn from_compact(text: &str) -> Option<NaiveDateTime> {
    if !is_compact(text) {
        return None;
    }
    let with_seconds = format!("{:0<14}", digits_of(text));
    let instant = NaiveDateTime::parse_from_str(&with_seconds[..14], "%Y%m%d%H%M%S").ok()?;
    YEARS.contains(&instant.year()).then_some(instant)
}

/// Whether the digits spell a date and a time of day, as `2024013115`, `202401311530` and `310120241530` do.
fn is_compact(text: &str) -> bool {
    let digits = digits_of(text);
    if ![10, 12, 14, 17].contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let pair =
        |index: usize| digits.get(2 * index..2 * index + 2).and_then(|pair| pair.parse().ok()).unwrap_or(0);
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
/// since 1970. The size of the number tells which it is. `2024`, `20240131` and `2024013115` are none of them.
fn from_number(text: &str) -> Option<NaiveDateTime> {
    let number: f64 = text.replace(',', ".").parse().ok()?;
    let instant = match number {
        // `020315` is no number of a day, as a spreadsheet writes none with a leading zero.
        10_000.0..80_000.0 if !text.starts_with('0') => from_serial_date(number)?,
        _ => from_unix_time(number).filter(|&instant| is_credible(instant, text))?,
    };
    (instant.year() >= YEARS.start && instant.and_utc().timestamp() <= *LATEST).then_some(instant)
}

fn from_unix_time(number: f64) -> Option<NaiveDateTime> {
    let seconds = match number.abs() {
        1e8..5e9 => number,
        5e9..2e13 => number / 1e3,
        2e13..2e16 => number / 1e6,
        2e16..2e19 => number / 1e9,
        _ => return None,
    };
    Some(DateTime::from_timestamp(seconds.floor() as i64, 0)?.naive_utc())
}

/// Whether `text` can be the Unix time `instant`. The digits of many dates, such as `240131153000`, would be a time in
/// the 1970s. A true time of those years is a midnight in some time zone, or the round hour at which play began.
fn is_credible(instant: NaiveDateTime, text: &str) -> bool {
    const HALF_HOUR_SECONDS: i64 = 1800;
    if instant.year() >= FIRST_YEAR_ONLINE {
        return true;
    }
    // Digits that spell a date, or that a spreadsheet has rounded, often give a round hour by chance.
    let step = if is_compact(text) || text.contains(['E', 'e']) { DAY_SECONDS } else { HALF_HOUR_SECONDS };
    instant.and_utc().timestamp() % step == 0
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
enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    /// Infers the order from a number above 12. Returns `None` if no cell shows the order, or if two cells disagree.
    fn from_values<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
        let mut shown = cells.filter_map(|cell| match with_year_last(cell)? {
            (13.., ..=12, _) => Some(DateOrder::DayFirst),
            (..=12, 13.., _) => Some(DateOrder::MonthFirst),
            _ => None,
        });
        let first = shown.next()?;
        shown.all(|other| other == first).then_some(first)
    }

    /// Returns the date in PGN's form, or `None` if the cell is not a date that needs this order to be read.
    fn pgn_date(self, cell: &str) -> Option<String> {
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
