//! This module parses the value of a date tag, in PGN's form or in the other ways in which people write dates.
//!
//! The parser does not guess. A part that is in doubt, such as the day and month of `03/02/2024`, is left unknown, and
//! the caller gets a warning to report.

use crate::chess::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The years in which a game can have been played.
const YEARS: std::ops::Range<u32> = 1400..2130;

/// Returns as much of a date as is beyond doubt, and a warning if something was wrong with the rest.
pub fn read(text: &str) -> (Date, Option<&'static str>) {
    let mut numbers = Vec::with_capacity(3);
    let mut named_month = None;
    for word in without_time(text).split(|letter: char| !letter.is_alphanumeric() && letter != '?') {
        let digits = word.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        if let Some(parts) = compact_parts(digits) {
            numbers.extend(parts);
        } else if !digits.is_empty() {
            numbers.push(digits);
        } else {
            named_month = named_month.or_else(|| month_number(word));
        }
    }
    let value = |index: usize| numbers.get(index).and_then(|word| word.parse::<u32>().ok()).unwrap_or(0);
    let Some(year_index) = numbers.iter().position(|word| word.len() == 4).filter(|&index| value(index) > 0)
    else {
        let unread = numbers
            .first()
            .is_some_and(|word| !word.contains('?') && word.contains(|digit| ('1'..='9').contains(&digit)));
        return (Date::default(), unread.then_some("has no year of four digits, and is left unknown"));
    };
    let year = value(year_index);
    if !YEARS.contains(&year) {
        return (Date::default(), Some("has a year in which no game was played, and is left unknown"));
    }
    let (month, day) = match (named_month, year_index) {
        (Some(month), _) => (month, value(usize::from(year_index == 0))),
        (None, 0) => (value(1), value(2)),
        (None, 1) => (value(0), 0),
        (None, _) => match (value(0), value(1)) {
            (day @ (0 | 13..), month) => (month, day),
            (month, day @ 13..) => (month, day),
            (month, day) if month == day => (month, day),
            _ => {
                return (
                    without_day(year, 0),
                    Some("may have the day or the month first; only its year is kept"),
                );
            }
        },
    };
    match Date::new(year, month, day) {
        Some(date) => (date, None),
        None => (without_day(year, month), Some("is not in the calendar; its day is left unknown")),
    }
}

/// Cuts a date without separators, `20240131` or `31012024`, into its three numbers. A time of day may follow it, as in
/// `2024013115`, `202401311530` and `20240131T153000`.
fn compact_parts(word: &str) -> Option<[&str; 3]> {
    let digits = word.split('T').next()?;
    if !digits.is_ascii() || ![8, 10, 12, 14, 17].contains(&digits.len()) {
        return None;
    }
    let number = |part: &str| part.parse::<u32>().unwrap_or(0);
    let year_first = [&digits[..4], &digits[4..6], &digits[6..8]];
    let year_last = [&digits[..2], &digits[2..4], &digits[4..8]];
    // No year begins with the number of a month, so a date never fits both orders.
    let [one, other, year] = year_last.map(number);
    // Ten digits in that order are more likely the seconds since 1970.
    if digits.len() != 10 && YEARS.contains(&year) && one.min(other) <= 12 && one.max(other) <= 31 {
        return Some(year_last);
    }
    // A longer number may also count the seconds since 1970.
    let [year, month, _] = year_first.map(number);
    let is_date_and_time = (1900..YEARS.end).contains(&year) && (1..=12).contains(&month);
    (digits.len() == 8 || is_date_and_time).then_some(year_first)
}

/// Returns the number, from 1, of the month whose English name begins with `word`. The word needs at least three
/// letters.
pub fn month_number(word: &str) -> Option<u32> {
    if word.len() < 3 {
        return None;
    }
    let word = word.to_ascii_lowercase();
    (1..).zip(MONTHS).find(|(_, month)| month.starts_with(&word)).map(|(number, _)| number)
}

/// Returns whether `text` has PGN's standard form, such as `2021.03.??`.
pub fn is_standard(text: &str) -> bool {
    let is_part =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) || part.bytes().all(|byte| byte == b'?');
    text.split('.').map(str::len).eq([4, 2, 2]) && text.split('.').all(is_part)
}

/// Returns a date without a day. An invalid month is left unknown too.
fn without_day(year: u32, month: u32) -> Date {
    Date::new(year, month, 0).or(Date::new(year, 0, 0)).unwrap_or_default()
}

/// Drops a time of day: `2021-03-04T10:00`, `4.3.2021 10:00`.
fn without_time(text: &str) -> &str {
    text.split_once(':')
        .map_or(text, |(before, _)| before.trim_end_matches(|letter: char| letter.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn a_date_without_signs_is_read_and_an_absurd_year_is_not() {
        for (text, expected, warns) in [
            ("202401311530", "2024.01.31", false),
            ("2024013115", "2024.01.31", false),
            ("1501202415", "????.??.??", true),
            ("20240131153000", "2024.01.31", false),
            ("20240131T153000Z", "2024.01.31", false),
            ("31012024", "2024.01.31", false),
            ("01312024", "2024.01.31", false),
            ("20122012", "2012.12.20", false),
            ("2024????", "2024.??.??", false),
            ("03022024", "2024.??.??", true),
            ("3101.01.01", "????.??.??", true),
            ("99999999999999", "????.??.??", true),
        ] {
            let (date, doubt) = read(text);
            assert_eq!((date.to_string().as_str(), doubt.is_some()), (expected, warns), "{text}");
        }
    }
}
