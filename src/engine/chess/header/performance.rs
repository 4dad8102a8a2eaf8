//! This module defines performance ratings, and the ranking of games by their players' ratings.
//!
//! A [`Performance`] holds only sums, so partial results can be added in any order. The rating is computed from the
//! sums at the end, by FIDE's table.

use std::ops::AddAssign;

use shakmaty::ByColor;

/// FIDE's rating difference for each score from 50% to 100%, from table 8.1.1 of its rating regulations.
const RATING_DIFFERENCES: [f64; 51] = [
    0., 7., 14., 21., 29., 36., 43., 50., 57., 65., 72., 80., 87., 95., 102., 110., 117., 125., 133., 141.,
    149., 158., 166., 175., 184., 193., 202., 211., 220., 230., 240., 251., 262., 273., 284., 296., 309.,
    322., 336., 351., 366., 383., 401., 422., 444., 470., 501., 538., 589., 677., 800.,
];

/// The games that count toward a player's performance: those that were played, were finished, and
/// had a rated opponent. The score and the opponents' mean both come from just these games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Performance {
    pub games: u32,
    pub half_points: u32,
    pub opponent_rating_sum: i64,
}

impl Performance {
    /// Returns what some games contribute that differ only in the opponents' ratings, which is nothing if they do not
    /// count. `half_points` are the player's in each game, and are `None` if the games are not finished. A game without
    /// a move is a forfeit.
    #[inline]
    pub fn from_games(
        games: u32,
        half_points: Option<u32>,
        opponent_rating_sum: Option<i64>,
        have_moves: bool,
    ) -> Performance {
        match (half_points, opponent_rating_sum) {
            (Some(half_points), Some(opponent_rating_sum)) if have_moves => {
                Performance { games, half_points: games * half_points, opponent_rating_sum }
            }
            _ => Performance::default(),
        }
    }

    /// Returns the opponents' mean rating plus FIDE's difference for the score. A score between two
    /// rows of the table is interpolated.
    pub fn rating(self) -> Option<i32> {
        if self.games == 0 {
            return None;
        }
        let percent_over_half = 50.0 * f64::from(self.half_points) / f64::from(self.games) - 50.0;
        let row = |index: f64| RATING_DIFFERENCES[(index as usize).min(RATING_DIFFERENCES.len() - 1)];
        let row_index = percent_over_half.abs();
        let difference =
            row(row_index.floor()) + row_index.fract() * (row(row_index.ceil()) - row(row_index.floor()));
        let mean = self.opponent_rating_sum as f64 / f64::from(self.games);
        Some((mean + difference.copysign(percent_over_half)).round() as i32)
    }
}

impl AddAssign for Performance {
    /// The sums wrap, as a damaged index can hold any number.
    #[inline]
    fn add_assign(&mut self, other: Performance) {
        self.games = self.games.wrapping_add(other.games);
        self.half_points = self.half_points.wrapping_add(other.half_points);
        self.opponent_rating_sum = self.opponent_rating_sum.wrapping_add(other.opponent_rating_sum);
    }
}

/// Returns the number by which top games are ranked: the sum of both ratings, with 0 for an unknown one.
/// Of two games with the same sum, the one with the lower id comes first.
#[inline]
pub fn rating_sum(ratings: ByColor<Option<i32>>) -> u64 {
    ratings.iter().map(|rating| u64::from(rating.unwrap_or(0).unsigned_abs())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_performance_follows_the_table_of_fide() {
        for (games, half_points, expected) in [
            (2, 2, 2000),
            (20, 38, 2470),
            (20, 2, 1530),
            (4, 6, 2193),
            (1, 2, 2800),
            (1, 0, 1200),
            (3, 4, 2122),
        ] {
            let performance =
                Performance { games, half_points, opponent_rating_sum: 2000 * i64::from(games) };
            assert_eq!(performance.rating(), Some(expected), "{half_points} half-points in {games} games");
        }
        assert_eq!(Performance::from_games(1, Some(2), Some(2600), false).rating(), None);
    }
}
