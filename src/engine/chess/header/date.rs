//! This module defines a date of which any part may be unknown.
//!
//! PGN allows dates such as `1921.??.??`, which a calendar type cannot hold. A [`Date`] packs the parts into one
//! integer, so that a range of dates is a range of numbers.

use std::fmt;
use std::ops::RangeInclusive;

use chrono::NaiveDate;

/// A date packed as `year << 9 | month << 5 | day`, so that dates sort as numbers. An unknown part is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub u32);

impl Date {
    pub const YEAR_SHIFT: u32 = 9;
    pub const MONTH_SHIFT: u32 = 5;
    pub const MONTH_BITS: u32 = 0b1111 << Date::MONTH_SHIFT;
    pub const DAY_BITS: u32 = 0b1_1111;

    /// Returns `None` unless the calendar has such a date. Pass 0 for an unknown part.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Date> {
        let exists = year <= 9999 && NaiveDate::from_ymd_opt(year as i32, month.max(1), day.max(1)).is_some();
        exists.then_some(Date(year << Date::YEAR_SHIFT | month << Date::MONTH_SHIFT | day))
    }

    /// Returns the range of packed values of the dates in these years, whatever else is known of those dates.
    pub fn packed_years(years: &RangeInclusive<i64>) -> RangeInclusive<i64> {
        let first_day = |year: i64| year.clamp(0, 10_000) << Date::YEAR_SHIFT;
        first_day(*years.start())..=first_day(years.end().saturating_add(1)) - 1
    }

    /// Returns a range of packed values that includes every date that may lie between two days. It starts at the year
    /// of `first`, because an unknown part is 0, so `1972.??.??` sorts before the first day of 1972.
    pub fn packed_days(first: Date, last: Date) -> RangeInclusive<i64> {
        (first.0 >> Date::YEAR_SHIFT << Date::YEAR_SHIFT).into()..=last.0.into()
    }

    pub fn year(self) -> Option<u32> {
        known(self.0 >> Date::YEAR_SHIFT)
    }

    pub fn month(self) -> Option<u32> {
        known((self.0 & Date::MONTH_BITS) >> Date::MONTH_SHIFT)
    }

    pub fn day(self) -> Option<u32> {
        known(self.0 & Date::DAY_BITS)
    }

    /// Returns the first and the last day that this date could be, or `None` if its year is unknown.
    pub fn days(self) -> Option<(Date, Date)> {
        let year = self.year()?;
        let (first_month, last_month) = self.month().map_or((1, 12), |month| (month, month));
        let first = Date::new(year, first_month, self.day().unwrap_or(1))?;
        let last = match self.day() {
            Some(day) => Date::new(year, last_month, day),
            None => (28..=31).rev().find_map(|day| Date::new(year, last_month, day)),
        };
        Some((first, last?))
    }

    /// Returns whether the two dates agree in every part that both know.
    pub fn may_equal(self, other: Date) -> bool {
        [Date::year, Date::month, Date::day]
            .into_iter()
            .all(|part| part(self).zip(part(other)).is_none_or(|(a, b)| a == b))
    }

    /// Fills each unknown part from `other`, unless that would make a date that the calendar lacks.
    #[must_use]
    pub fn completed_by(self, other: Date) -> Date {
        let [year, month, day] =
            [Date::year, Date::month, Date::day].map(|part| part(self).or(part(other)).unwrap_or(0));
        Date::new(year, month, day).unwrap_or(self)
    }

    /// Formats the known parts as `2020-03-01`, `2020-03` or `2020`. Returns `None` if the year is unknown.
    pub fn known_parts(self) -> Option<String> {
        let year = self.year()?;
        Some(match (self.month(), self.day()) {
            (Some(month), Some(day)) => format!("{year:04}-{month:02}-{day:02}"),
            (Some(month), None) => format!("{year:04}-{month:02}"),
            (None, _) => format!("{year:04}"),
        })
    }

    /// Returns the calendar date, or `None` if any part is unknown.
    pub fn complete(self) -> Option<NaiveDate> {
        NaiveDate::from_ymd_opt(self.year()? as i32, self.month()?, self.day()?)
    }
}

fn known(part: u32) -> Option<u32> {
    (part != 0).then_some(part)
}

/// Writes the date as PGN does: `1921.07.??`.
impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |part: Option<u32>, width: usize| {
            part.map_or_else(|| "?".repeat(width), |n| format!("{n:0width$}"))
        };
        write!(f, "{}.{}.{}", part(self.year(), 4), part(self.month(), 2), part(self.day(), 2))
    }
}
