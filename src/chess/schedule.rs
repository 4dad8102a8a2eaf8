//! A whole time control: how a player's clock is filled in the course of a game.

use super::{Speed, TimeControl};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// `None` if it lasts to the end of the game.
    pub moves: Option<u32>,
    pub seconds: f64,
    /// Seconds added after each move.
    pub increment: f64,
}

/// The last period is repeated for as long as the game lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub first: Period,
    pub later: Vec<Period>,
    /// The seconds of each move that the clock does not count.
    pub delay: f64,
    /// The periods do not account for all that the clock gains, as with a sandclock.
    pub is_partial: bool,
}

const DAY: f64 = 86_400.0;

impl Schedule {
    pub fn speed(&self) -> Speed {
        if self.first.moves == Some(1) && self.first.seconds >= DAY {
            Speed::Correspondence
        } else {
            Speed::of(self.first.seconds, self.first.increment + self.delay)
        }
    }

    /// `None` if the numbers are too large for a header.
    pub fn time_control(&self) -> Option<TimeControl> {
        let Period { seconds, increment, .. } = self.first;
        let fits = seconds.max(increment) <= f64::from(i32::MAX);
        fits.then_some(TimeControl { base: seconds as i32, increment: increment as i32 })
    }

    /// Without end.
    pub fn periods(&self) -> impl Iterator<Item = Period> {
        let last = self.later.last().copied().unwrap_or(self.first);
        [self.first].into_iter().chain(self.later.iter().copied()).chain(std::iter::repeat(last))
    }

    /// The most seconds that a clock can show after so many moves of its player.
    pub fn most_after(&self, mut moves: u32) -> f64 {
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
