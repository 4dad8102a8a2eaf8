//! This module reads the numbers by which spreadsheets count days, such as 45322 for 31 January 2024.
//!
//! A spreadsheet saves a date so if its cell has lost its format. Only the name of a column tells these numbers from
//! others.

use arrow::array::StringArray;
use chrono::{DateTime, NaiveDateTime, NaiveTime};

use super::totals::words;
use super::values::CellNumber;

/// Spreadsheets count days from 1899-12-30. This is their number for 1970-01-01.
const SERIAL_OF_1970: f64 = 25_569.0;
/// The numbers of the days from March 1900, before which spreadsheets disagree, to 2119.
const SERIALS: std::ops::Range<f64> = 61.0..80_000.0;
/// Smaller numbers alone show no dates, because they may count years or days.
const FIRST_SURE_SERIAL: f64 = 10_000.0;
const YEARS: std::ops::Range<f64> = 1400.0..2130.0;

/// Words other than `date` in which the name of a column of dates may end.
const DATE_WORDS: [&str; 8] = ["day", "fecha", "дата", "dob", "born", "birthday", "joined", "deadline"];
/// Words that end in `date`, but do not name one as `startdate` does.
const OTHER_WORDS: [&str; 4] = ["update", "candidate", "mandate", "validate"];
/// Words which show that a column such as `date_id` or `games_per_day` has numbers.
const NUMBER_WORDS: [&str; 12] =
    ["id", "key", "code", "serial", "number", "count", "total", "per", "games", "players", "seconds", "ms"];

/// Returns the time that a spreadsheet's number stands for, to the nearest second.
pub fn from_serial_date(number: f64) -> Option<NaiveDateTime> {
    let seconds = ((number - SERIAL_OF_1970) * 86_400.0).round();
    Some(DateTime::from_timestamp(seconds as i64, 0)?.naive_utc())
}

/// Rewrites the numbers in a column of dates in ISO 8601. Returns `None` if the column's name or its numbers are not
/// those of dates. An error has the row of a number that may also be a year.
pub(super) fn spelled_out(name: &str, values: &StringArray) -> Result<Option<StringArray>, usize> {
    if !names_date(name) {
        return Ok(None);
    }
    let number = |cell: &str| CellNumber::parse(cell).map(CellNumber::to_float);
    let numbers = || values.iter().flatten().filter_map(number);
    // A formula gives 0 for an empty cell.
    let is_serial = |number: f64| SERIALS.contains(&number) || number == 0.0;
    if !numbers().all(is_serial) || !numbers().any(|number| number >= FIRST_SURE_SERIAL) {
        return Ok(None);
    }
    let may_be_year =
        |cell: Option<&str>| cell.and_then(number).is_some_and(|number| YEARS.contains(&number));
    if let Some(row) = values.iter().position(may_be_year) {
        return Err(row);
    }
    let spell = |cell: &str| match number(cell) {
        None => Some(cell.to_owned()),
        Some(0.0) => None,
        Some(number) => {
            let time = from_serial_date(number)?;
            Some(if time.time() == NaiveTime::MIN { time.date().to_string() } else { time.to_string() })
        }
    };
    Ok(Some(values.iter().map(|cell| cell.and_then(spell)).collect()))
}

fn names_date(name: &str) -> bool {
    let words = words(name);
    let is_date = |word: &String| {
        let is_compound = word.starts_with("date") || word.ends_with("date") || word.ends_with("datum");
        is_compound && !OTHER_WORDS.contains(&word.as_str())
    };
    let is_sum_to_date = matches!(&words[..], [.., _, to, date] if to == "to" && date == "date");
    let ends_in_date_word = words.last().is_some_and(|word| DATE_WORDS.contains(&word.as_str()));
    (words.iter().any(is_date) || ends_in_date_word)
        && !is_sum_to_date
        && !words.iter().any(|word| NUMBER_WORDS.contains(&word.as_str()))
}
