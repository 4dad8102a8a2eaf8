//! Tracks the latest date and the highest-rated game among the games that played one move from a position.
//!
//! Both are maxima, so the highlights of two sets of games can be merged in any order.

use std::cmp::Reverse;
use std::ops::AddAssign;

use plyscan_engine::chess::{Date, rating_sum};
use shakmaty::ByColor;

use crate::corpus::format::codec::{put, take};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Highlights {
    pub last_played: Date,
    /// The greatest sum of both ratings, and the first game with that sum. In the stored index a game is given by its
    /// index in the segment, and elsewhere by its id.
    top: Option<(u64, Reverse<u64>)>,
}

impl Highlights {
    #[inline]
    pub fn from_game(game: u64, date: Date, ratings: ByColor<Option<i32>>) -> Highlights {
        let last_played = if date.year().is_some() { date } else { Date::default() };
        Highlights { last_played, top: Some((rating_sum(ratings), Reverse(game))) }
    }

    pub fn top_game(&self) -> Option<u64> {
        self.top.map(|(_, Reverse(game))| game)
    }

    #[must_use]
    pub fn with_top_game(self, game: u64) -> Highlights {
        Highlights { top: self.top.map(|(strength, _)| (strength, Reverse(game))), ..self }
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let (strength, Reverse(game)) = self.top.unwrap_or_default();
        [self.last_played.0.into(), strength, game].into_iter().for_each(|number| put(number, out));
    }

    pub(super) fn decode(bytes: &mut &[u8]) -> Option<Highlights> {
        let last_played = Date(take(bytes)?.try_into().ok()?);
        Some(Highlights { last_played, top: Some((take(bytes)?, Reverse(take(bytes)?))) })
    }
}

impl AddAssign for Highlights {
    #[inline]
    fn add_assign(&mut self, other: Highlights) {
        *self =
            Highlights { last_played: self.last_played.max(other.last_played), top: self.top.max(other.top) };
    }
}
