//! This module parses the TimeControl tag into a [`Schedule`], and resolves ambiguous units.
//!
//! A bare number in the tag may be seconds or minutes, and a clock of `1:30` may be minutes and seconds or hours and
//! minutes. Comparing the tag with the game's first clock decides both questions.

use super::worded_control;
use crate::chess::{Clock, Period, Schedule, Speed, Tags, Timing};

/// The longest base time in Chess.com's old spelling `10|0`, in minutes. A larger number there can only be seconds.
const MOST_PIPED_MINUTES: f64 = 120.0;
/// A player who has made at most so many moves has not used up nearly all of the time.
const EARLY_MOVES: u32 = 10;

/// A game's first known clock, and the number of moves that its player had made by then.
#[derive(Clone, Copy)]
struct FirstReading {
    seconds: f64,
    moves: u32,
}

impl FirstReading {
    fn from_clocks(clocks: &[Clock]) -> Option<FirstReading> {
        let (index, seconds) =
            (0..).zip(clocks).find_map(|(index, clock)| Some((index, clock.seconds()?)))?;
        Some(FirstReading { seconds, moves: index / 2 + 1 })
    }

    /// Returns whether the schedule allows this reading, with a tolerance for a clock that was set a little high.
    fn is_possible_in(self, schedule: &Schedule) -> bool {
        self.seconds <= 2.0 * schedule.max_seconds_after(self.moves) + 30.0
    }
}

/// Parses `40/5400+30:1800+30`, `*180`, `G/90+30`, `90min + 30sec`, `10|0`, `3 days`, or words. A bare number is
/// seconds, unless the clocks or the spelling `10|0` show that it is minutes.
pub fn read(text: &str, clocks: &[Clock]) -> Option<Schedule> {
    let text = text.to_ascii_lowercase();
    let in_seconds = schedule(&text, 1.0)?;
    let first = FirstReading::from_clocks(clocks);
    let is_piped = text.contains('|') && in_seconds.first.seconds <= MOST_PIPED_MINUTES;
    if !is_piped && first.is_none_or(|first| first.is_possible_in(&in_seconds)) {
        return Some(in_seconds);
    }
    let in_minutes = schedule(&text, 60.0)?;
    Some(if first.is_none_or(|first| first.is_possible_in(&in_minutes)) { in_minutes } else { in_seconds })
}

/// Returns whether clocks that were all written like `1:30`, and parsed as minutes and seconds, are really hours and
/// minutes. `text` is the TimeControl tag.
pub fn shows_hours(text: &str, clocks: &[Clock]) -> bool {
    let (Some(schedule), Some(first)) = (read(text, clocks), FirstReading::from_clocks(clocks)) else {
        return false;
    };
    let as_hours = FirstReading { seconds: first.seconds * 60.0, ..first };
    first.moves <= EARLY_MOVES
        && schedule.first.seconds >= 600.0
        && as_hours.seconds >= schedule.first.seconds / 4.0
        && as_hours.is_possible_in(&schedule)
}

/// Returns the rules by which the game's clocks ran, as far as its tags tell them.
pub fn timing(tags: &Tags, clocks: &[Clock]) -> Timing {
    let Some(text) = tags.known("TimeControl") else { return Timing::Unstated };
    let Some(schedule) = read(text, clocks) else { return Timing::Opaque };
    // With a fixed time for each move, unused time may or may not carry over.
    let is_by_move =
        schedule.first.moves == Some(1) || schedule.later.iter().any(|later| later.moves == Some(1));
    if schedule.is_partial || is_by_move || schedule.speed() == Speed::Correspondence {
        Timing::Opaque
    } else if schedule.first.moves.is_none() && tags.get("Site").is_some_and(is_lichess_game) {
        // Outside tournaments the event is "Rated Blitz game", or the like.
        let may_berserk = tags.get("Event").is_some_and(|event| !event.ends_with(" game"));
        Timing::Lichess { seconds: schedule.first.seconds, increment: schedule.first.increment, may_berserk }
    } else {
        Timing::Scheduled(schedule)
    }
}

/// Returns whether the game was played on Lichess. A study or a broadcast was not, and its clocks ran elsewhere.
fn is_lichess_game(site: &str) -> bool {
    let site = site.to_ascii_lowercase();
    site.contains("lichess") && !site.contains("/broadcast") && !site.contains("/study")
}

/// Parses the standard notation, and falls back to words. `unit` is the number of seconds that a bare number stands
/// for.
fn schedule(text: &str, unit: f64) -> Option<Schedule> {
    match standard_schedule(text, unit) {
        Some(schedule) if !schedule.is_partial => Some(schedule),
        partial => worded_control::read(text, unit).or(partial),
    }
}

fn standard_schedule(text: &str, unit: f64) -> Option<Schedule> {
    let mut periods = text.trim_start_matches('*').split([':', ';']).map(|text| period(text, unit));
    let mut schedule = Schedule {
        first: periods.next()??,
        later: Vec::new(),
        delay: 0.0,
        is_partial: text.starts_with('*'),
    };
    for period in periods {
        match period {
            Some(period) => schedule.later.push(period),
            None => schedule.is_partial = true,
        }
    }
    Some(schedule)
}

fn period(text: &str, unit: f64) -> Option<Period> {
    if let Some((days, _)) = text.split_once("day") {
        return Some(Period { moves: Some(1), seconds: seconds(days, 86_400.0)?, increment: 0.0 });
    }
    let (base, increment) = text.split_once(['+', '|']).unwrap_or((text, "0"));
    let (moves, base, unit) = match base.split_once('/') {
        Some((moves, base)) if moves.trim() == "g" => (None, base, 60.0),
        Some((moves, base)) => (Some(moves.trim().parse().ok()?), base, unit),
        None => (None, base, unit),
    };
    let moves = moves.filter(|&moves| moves > 0);
    Some(Period { moves, seconds: seconds(base, unit)?, increment: seconds(increment, 1.0)? })
}

fn seconds(text: &str, default_unit: f64) -> Option<f64> {
    let text = text.trim();
    let digits = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let unit = match text[digits..].trim().trim_end_matches("/move") {
        "" => default_unit,
        "s" | "sec" | "secs" | "second" | "seconds" | "\"" | "''" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" | "'" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Some(text[..digits].parse::<f64>().ok()? * unit)
}
