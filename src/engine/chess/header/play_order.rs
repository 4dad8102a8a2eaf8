//! This module defines the order in which games were played.
//!
//! Games are ordered by date, then by time of day, then by round, and last by id. Sorting, last
//! ratings, latest games and novelties all compare a [`PlayOrder`], so they agree.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::chess::{Date, GameId, Tags};

const SECONDS_A_DAY: u32 = 24 * 60 * 60;

/// A key that sorts games by when they were played. An earlier game is less. In each field, an unknown value is less
/// than any known one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlayOrder {
    pub date: Date,
    pub time: TimeOfDay,
    pub round: Round,
    pub id: GameId,
}

/// Writes a text that sorts as the order does. Its four fields have a fixed width, and an unknown value is 0.
impl fmt::Display for PlayOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [year, month, day] =
            [Date::year, Date::month, Date::day].map(|part| part(self.date).unwrap_or(0));
        let [round, game, board] = self.round.0;
        write!(
            f,
            "{year:04}-{month:02}-{day:02} {:06} {round:06}.{game:06}.{board:06} {:019}",
            self.time.0, self.id.0
        )
    }
}

/// The time at which a game began, relative to its date.
///
/// It is 0 if that is unknown, and else 1 plus the seconds since the start of the day before the
/// game's date. It starts a day early because a time in UTC can lie on either side of a local date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct TimeOfDay(pub u32);

impl TimeOfDay {
    /// The tags that give a time of day, in the order in which they are preferred.
    pub const TAGS: [&str; 5] = ["UTCTime", "GameStartTime", "StartTime", "Time", "EndTime"];

    pub fn is_known(self) -> bool {
        self != TimeOfDay::default()
    }

    pub fn from_tags(tags: &Tags) -> TimeOfDay {
        let read = |name: &'static str| Some((name, seconds_since_midnight(tags.get(name)?)?));
        let Some((name, seconds)) = TimeOfDay::TAGS.into_iter().find_map(read) else {
            return TimeOfDay::default();
        };
        let whole_date =
            |name| tags.get(name).filter(|date| date.len() == "2020.01.31".len() && !date.contains('?'));
        let day_offset = match (name, whole_date("UTCDate"), whole_date("Date")) {
            ("UTCTime", Some(utc), Some(local)) => match digits(utc).cmp(digits(local)) {
                std::cmp::Ordering::Less => 0,
                std::cmp::Ordering::Equal => 1,
                std::cmp::Ordering::Greater => 2,
            },
            _ => 1,
        };
        TimeOfDay(1 + day_offset * SECONDS_A_DAY + seconds)
    }
}

fn digits(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_digit)
}

/// Reads `21:05`, `21:05:30 GMT`, `9:05 pm` or `2024-03-05T21:05:30.120`.
fn seconds_since_midnight(text: &str) -> Option<u32> {
    let (before, after) = text.split_once(':')?;
    let hours: u32 = before.rsplit(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
    let minutes: u32 = after.get(..2)?.parse().ok()?;
    let seconds: u32 = after[2..].strip_prefix(':').and_then(|rest| rest.get(..2)?.parse().ok()).unwrap_or(0);
    let suffix = after.trim_start_matches(|letter: char| !letter.is_alphabetic());
    let has_suffix = |wanted: &str| suffix.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(wanted));
    let hours = match hours {
        1..=11 if has_suffix("pm") => hours + 12,
        12 if has_suffix("am") => 0,
        _ => hours,
    };
    (hours < 24 && minutes < 60 && seconds <= 60).then(|| (hours * 60 + minutes) * 60 + seconds)
}

/// The numbers of a Round tag, such as round 4 and board 12 in `4.12`. Each is stored plus 1, and is 0 if it is absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Round(pub [u32; 3]);

impl Round {
    const GREATEST: u32 = 999_998;

    pub fn read(text: &str) -> Round {
        let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter(|number| !number.is_empty());
        let mut round = Round::default();
        // `?.1` is the first board of an unknown round.
        let unknown_fields = usize::from(text.starts_with("?.") || text.starts_with("-."));
        for (field, number) in round.0.iter_mut().skip(unknown_fields).zip(numbers) {
            *field = 1 + number.parse().unwrap_or(Round::GREATEST).min(Round::GREATEST);
        }
        round
    }

    pub fn is_known(self) -> bool {
        self != Round::default()
    }

    /// Returns one number that sorts as the round does.
    pub fn packed(self) -> u64 {
        self.0.into_iter().fold(0, |packed, number| packed << 20 | u64::from(number))
    }

    /// Returns whether the rounds agree in every number that both have. So round 4 may be round 4.12.
    pub fn may_equal(self, other: Round) -> bool {
        self.0.into_iter().zip(other.0).all(|(own, others)| own == 0 || others == 0 || own == others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_and_times_rise_as_they_were_played() {
        let rounds =
            ["-", "?.1", "0", "1", "1.2", "1.10", "02", "R3", "10", "10.1.1", "99999999999"].map(Round::read);
        assert!(rounds.is_sorted_by(|a, b| a < b), "{rounds:?}");

        let times = [
            "Time=?",
            "Date=2024.03.05;UTCDate=2024.03.04;UTCTime=23:00:00",
            "Time=12:05 AM",
            "Time=9:05",
            "GameStartTime=2024-03-05T10:00:01.123 CET",
            "StartTime=1:00 pm",
            "EndTime=08:00:00;UTCTime=21:00:00",
            "Date=2024.03.05;UTCDate=2024.03.06;UTCTime=01:00:00",
        ];
        let times = times.map(|tags| {
            TimeOfDay::from_tags(&tags.split(';').filter_map(|pair| pair.split_once('=')).collect())
        });
        assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    }
}
