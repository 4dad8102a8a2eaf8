//! The ways in which dates are written.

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

/// As much of a date as is beyond doubt, and what was wrong with the rest.
pub fn read(text: &str) -> (Date, Option<&'static str>) {
    let mut numbers = Vec::with_capacity(3);
    let mut named_month = None;
    for word in without_time(text).split(|letter: char| !letter.is_alphanumeric() && letter != '?') {
        let digits = word.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        if digits.len() == 8 && digits.is_ascii() {
            numbers.extend([&digits[..4], &digits[4..6], &digits[6..]]);
        } else if !digits.is_empty() {
            numbers.push(digits);
        } else {
            named_month = named_month.or_else(|| month_number(word));
        }
    }
    let value = |index: usize| numbers.get(index).and_then(|word| word.parse::<u32>().ok()).unwrap_or(0);
    let Some(year_place) = numbers.iter().position(|word| word.len() == 4).filter(|&index| value(index) > 0)
    else {
        let unread = numbers.first().is_some_and(|word| !word.contains('?') && value(0) > 0);
        return (Date::default(), unread.then_some("has no year of four digits, and is left unknown"));
    };
    let year = value(year_place);
    let (month, day) = match (named_month, year_place) {
        (Some(month), _) => (month, value(usize::from(year_place == 0))),
        (None, 0) => (value(1), value(2)),
        (None, 1) => (value(0), 0),
        (None, _) => match (value(0), value(1)) {
            (day @ (0 | 13..), month) => (month, day),
            (month, day @ 13..) => (month, day),
            (month, day) if month == day => (month, day),
            _ => return (only(year, 0), Some("may have the day or the month first; only its year is kept")),
        },
    };
    match Date::new(year, month, day) {
        Some(date) => (date, None),
        None => (only(year, month), Some("is not in the calendar; its day is left unknown")),
    }
}

/// The number of the month whose English name begins with `word`, which needs three letters.
pub fn month_number(word: &str) -> Option<u32> {
    if word.len() < 3 {
        return None;
    }
    let word = word.to_ascii_lowercase();
    (1..).zip(MONTHS).find(|(_, month)| month.starts_with(&word)).map(|(number, _)| number)
}

/// Whether it has the form `2021.03.??`.
pub fn is_standard(text: &str) -> bool {
    let is_part =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) || part.bytes().all(|byte| byte == b'?');
    text.split('.').map(str::len).eq([4, 2, 2]) && text.split('.').all(is_part)
}

fn only(year: u32, month: u32) -> Date {
    Date::new(year, month, 0).or(Date::new(year, 0, 0)).unwrap_or_default()
}

/// Drops a time of day: `2021-03-04T10:00`, `4.3.2021 10:00`.
fn without_time(text: &str) -> &str {
    text.split_once(':')
        .map_or(text, |(before, _)| before.trim_end_matches(|letter: char| letter.is_ascii_digit()))
}
