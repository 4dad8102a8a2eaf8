//! This module sums the results, ratings and performances of the games that played one move from a position.
//!
//! Every field is a count or a sum, so the totals of two sets of games can be added. Averages are computed only on
//! request. The [`Highlights`] of those games are maxima, so they too can be merged in any order.

use std::cmp::Reverse;
use std::ops::AddAssign;

use plyscan_engine::chess::{Date, Keyword, Outcome, Performance, rating_sum};
use shakmaty::{ByColor, Color};

use crate::corpus::format::codec::{put, take};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MoveTotals {
    /// The number of games with each result, by the index of the [`Outcome`].
    outcomes: [i64; 4],
    /// The number of games in which each side's player has a rating.
    ratings: ByColor<i64>,
    rating_sums: ByColor<i64>,
    performances: ByColor<Performance>,
}

impl MoveTotals {
    #[inline]
    pub fn from_game(outcome: Outcome, ratings: ByColor<Option<i32>>, has_moves: bool) -> MoveTotals {
        MoveTotals::from_games(1, outcome, ratings.map(|rating| rating.map(i64::from)), has_moves)
    }

    /// Returns the totals of games that are alike in their result, in which players have a rating, and in whether they
    /// have moves.
    #[inline]
    pub fn from_games(
        games: u32,
        outcome: Outcome,
        rating_sums: ByColor<Option<i64>>,
        have_moves: bool,
    ) -> MoveTotals {
        let mut outcomes = [0; 4];
        outcomes[outcome.index()] = games.into();
        MoveTotals {
            outcomes,
            ratings: rating_sums.map(|sum| sum.map_or(0, |_| games.into())),
            rating_sums: rating_sums.map(|sum| sum.unwrap_or(0)),
            performances: ByColor::new_with(|color| {
                Performance::from_games(
                    games,
                    outcome.half_points(color),
                    *rating_sums.get(!color),
                    have_moves,
                )
            }),
        }
    }

    /// Returns the totals of games without ratings, given their number for each [`Outcome`].
    pub fn from_outcomes(counts: [u64; 4]) -> MoveTotals {
        MoveTotals { outcomes: counts.map(|count| count as i64), ..MoveTotals::default() }
    }

    pub fn games(&self) -> i64 {
        self.outcomes.iter().sum()
    }

    pub fn count(&self, outcome: Outcome) -> i64 {
        self.outcomes[outcome.index()]
    }

    pub fn finished(&self) -> i64 {
        self.games() - self.count(Outcome::Unknown)
    }

    fn half_points(&self, side: Color) -> i64 {
        2 * self.count(side.fold_wb(Outcome::WhiteWins, Outcome::BlackWins)) + self.count(Outcome::Draw)
    }

    /// Returns a side's share of the points in finished games, from 0 to 1, or `None` if no game is finished.
    pub fn share_of_points(&self, side: Color) -> Option<f64> {
        (self.finished() > 0).then(|| self.half_points(side) as f64 / (2 * self.finished()) as f64)
    }

    /// Returns that share in percent, to one decimal.
    pub fn score(&self, side: Color) -> Option<f64> {
        (self.finished() > 0)
            .then(|| (500.0 * self.half_points(side) as f64 / self.finished() as f64).round() / 10.0)
    }

    pub fn white_score(&self) -> Option<f64> {
        self.score(Color::White)
    }

    /// Gives the results as a comment does: `3 games, +2 =0 -1, White scores 66.7%`.
    pub fn summary(&self) -> String {
        let [wins, draws, losses] =
            [Outcome::WhiteWins, Outcome::Draw, Outcome::BlackWins].map(|outcome| self.count(outcome));
        let games = if self.games() == 1 { "1 game".to_owned() } else { format!("{} games", self.games()) };
        match self.white_score() {
            Some(score) => format!("{games}, +{wins} ={draws} -{losses}, White scores {score:.1}%"),
            None => games,
        }
    }

    /// Returns the mean rating of the players of both sides, or `None` if none is rated.
    pub fn mean_rating(&self) -> Option<i32> {
        let count: i64 = self.ratings.iter().sum();
        let sum = self.rating_sums.white.wrapping_add(self.rating_sums.black);
        (count > 0).then(|| (sum as f64 / count as f64).round() as i32)
    }

    pub fn mean_rating_of(&self, color: Color) -> Option<i32> {
        let count = *self.ratings.get(color);
        (count > 0).then(|| (*self.rating_sums.get(color) as f64 / count as f64).round() as i32)
    }

    /// Returns the [performance](Performance) of that side's players.
    pub fn performance(&self, color: Color) -> Option<i32> {
        self.performances.get(color).rating()
    }

    /// Returns these totals with the performances of `other`.
    pub(super) fn with_performances_of(self, other: &MoveTotals) -> MoveTotals {
        MoveTotals { performances: other.performances, ..self }
    }

    /// Returns the totals as they would be if the players had exchanged colours.
    #[must_use]
    pub fn swap_colors(mut self) -> MoveTotals {
        self.outcomes.swap(Outcome::WhiteWins.index(), Outcome::BlackWins.index());
        self.ratings.swap();
        self.rating_sums.swap();
        self.performances.swap();
        self
    }

    /// Encodes all but the performances.
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        for &number in self.outcomes.iter().chain(self.ratings.iter()).chain(self.rating_sums.iter()) {
            put(number as u64, out);
        }
    }

    pub(super) fn decode(bytes: &mut &[u8]) -> Option<MoveTotals> {
        let mut totals = MoveTotals::default();
        for count in totals.outcomes.iter_mut().chain(totals.ratings.iter_mut()) {
            *count = u32::try_from(take(bytes)?).ok()?.into();
        }
        for sum in totals.rating_sums.iter_mut() {
            *sum = take(bytes)? as i64;
        }
        Some(totals)
    }

    pub(super) fn encode_performances(&self, out: &mut Vec<u8>) {
        for side in self.performances {
            put(side.games.into(), out);
            put(side.half_points.into(), out);
            put(side.opponent_rating_sum as u64, out);
        }
    }

    pub(super) fn decode_performances(&mut self, bytes: &mut &[u8]) -> Option<()> {
        for side in self.performances.iter_mut() {
            side.games = take(bytes)?.try_into().ok()?;
            side.half_points = take(bytes)?.try_into().ok()?;
            side.opponent_rating_sum = take(bytes)? as i64;
        }
        Some(())
    }
}

impl AddAssign for MoveTotals {
    #[inline]
    fn add_assign(&mut self, other: MoveTotals) {
        for (sum, more) in self.outcomes.iter_mut().zip(other.outcomes) {
            *sum += more;
        }
        self.ratings = self.ratings.zip(other.ratings).map(|(sum, more)| sum + more);
        self.rating_sums = self.rating_sums.zip(other.rating_sums).map(|(sum, more)| sum.wrapping_add(more));
        self.performances.white += other.performances.white;
        self.performances.black += other.performances.black;
    }
}

/// The latest date and the highest-rated game among the games that played one move from a position.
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

    /// Returns the sum of both ratings in the top game.
    pub fn top_rating_sum(&self) -> u64 {
        self.top.map_or(0, |(sum, _)| sum)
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
