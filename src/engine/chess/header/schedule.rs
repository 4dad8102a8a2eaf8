//! This module defines a whole time control, with all its periods, increments and delay.
//!
//! A game's header keeps only the first period, as a [`TimeControl`]. A [`Schedule`] says how a player's clock is
//! filled throughout the game, which is needed to explain its clock readings.

use crate::chess::{Speed, TimeControl};

/// One period of a time control, such as 40 moves in 90 minutes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// The number of moves in the period, or `None` if it lasts to the end of the game.
    pub moves: Option<u32>,
    pub seconds: f64,
    /// The seconds that are added after each move.
    pub increment: f64,
}

/// The periods of a time control. The last period is repeated for as long as the game lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub first: Period,
    pub later: Vec<Period>,
    /// The seconds of each move that the clock does not count.
    pub delay: f64,
    /// Whether the clock gains time that the periods do not account for, as with a sandclock.
    pub is_partial: bool,
}

const DAY: f64 = 86_400.0;

impl Schedule {
    pub fn speed(&self) -> Speed {
        if self.first.moves == Some(1) && self.first.seconds >= DAY {
            Speed::Correspondence
        } else {
            Speed::from_seconds(self.first.seconds, self.first.increment + self.delay)
        }
    }

    /// Returns the first period in whole seconds, or `None` if its numbers are too large for a header.
    pub fn time_control(&self) -> Option<TimeControl> {
        let Period { seconds, increment, .. } = self.first;
        let fits = seconds.max(increment) <= f64::from(i32::MAX);
        fits.then_some(TimeControl { base: seconds as i32, increment: increment as i32 })
    }

    /// Returns the periods in order. The iterator never ends, as it repeats the last period.
    pub fn periods(&self) -> impl Iterator<Item = Period> {
        let last = self.later.last().copied().unwrap_or(self.first);
        [self.first].into_iter().chain(self.later.iter().copied()).chain(std::iter::repeat(last))
    }

    /// Returns the most seconds that a clock can show after its player has made `moves` moves.
    pub fn max_seconds_after(&self, mut moves: u32) -> f64 {
        let mut seconds = 0.0;
        for period in self.periods() {
            let length = period.moves.unwrap_or(u32::MAX);
            seconds += period.seconds + period.increment * f64::from(moves.min(length));
            if moves < length {
                break;
            }
            moves -= length;
        }
        seconds
    }
}
