//! Collects the statistics that the manifest stores for each segment.
//!
//! With them, a query can rule out a segment by date, count its games with clocks and the like, and size its batches
//! without opening the segment. The field names are part of the stored format.

use std::ops::AddAssign;

use plyscan_engine::chess::{Game, HeaderField};
use serde::{Deserialize, Serialize};
use shakmaty::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SegmentFacts {
    /// The least and the greatest packed [`Date`](plyscan_engine::chess::Date); `None` if no game has a year.
    pub dates: Option<[u32; 2]>,
    pub games_with: Coverage,
    /// The average size in bytes of a game's tags, in the row group where that average is highest.
    pub widest_tags: u64,
    /// The length in bytes of the longest player name.
    pub longest_name: u64,
}

/// The number of games that have each kind of optional data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub clocks: u64,
    pub evaluations: u64,
    pub annotations: u64,
    /// The number of games in which both players have a rating.
    pub ratings: u64,
    /// The number of games whose date has at least a year.
    pub dates: u64,
    /// The number of games with comments that say how long a move took.
    #[serde(default)]
    pub elapsed: u64,
}

impl Coverage {
    pub fn from_game(game: &Game) -> Coverage {
        Coverage {
            clocks: (!game.clocks.is_empty()).into(),
            evaluations: (!game.evals.is_empty()).into(),
            annotations: game.is_annotated().into(),
            ratings: game.header.ratings.iter().all(Option::is_some).into(),
            dates: game.header.date.year().is_some().into(),
            elapsed: (!game.elapsed.is_empty()).into(),
        }
    }

    pub fn named(&self) -> [(&'static str, u64); 6] {
        let &Coverage { clocks, evaluations, annotations, ratings, dates, elapsed } = self;
        [
            ("clocks", clocks),
            ("evaluations", evaluations),
            ("annotations", annotations),
            ("ratings", ratings),
            ("dates", dates),
            ("elapsed", elapsed),
        ]
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Coverage) {
        self.clocks += other.clocks;
        self.evaluations += other.evaluations;
        self.annotations += other.annotations;
        self.ratings += other.ratings;
        self.dates += other.dates;
        self.elapsed += other.elapsed;
    }
}

impl SegmentFacts {
    /// Adds the games of one row group to the statistics.
    pub fn add(&mut self, games: &[Game]) {
        let (mut bytes, mut ply_bytes, mut plies) = (0, 0, 0);
        for game in games {
            self.games_with += Coverage::from_game(game);
            if let Some(date) = HeaderField::Date.of(game).map(|date| date as u32) {
                self.add_date(date);
            }
            for name in Color::ALL.into_iter().filter_map(|color| game.player(color)) {
                self.longest_name = self.longest_name.max(name.len() as u64);
            }
            bytes += game.tags.bytes();
            ply_bytes += game.tags.bytes() * (game.words.len() + 1);
            plies += game.words.len() + 1;
        }
        // The table `plies` repeats a game's tags at each position, so there a long game weighs more.
        let width = (bytes / games.len().max(1)).max(ply_bytes / plies.max(1));
        self.widest_tags = self.widest_tags.max(width as u64);
    }

    pub fn merge(&mut self, other: &SegmentFacts) {
        other.dates.into_iter().flatten().for_each(|date| self.add_date(date));
        self.games_with += other.games_with;
        self.widest_tags = self.widest_tags.max(other.widest_tags);
        self.longest_name = self.longest_name.max(other.longest_name);
    }

    fn add_date(&mut self, date: u32) {
        let [first, last] = self.dates.unwrap_or([date; 2]);
        self.dates = Some([first.min(date), last.max(date)]);
    }
}
