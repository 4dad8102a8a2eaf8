//! This module collects the statistics that the manifest stores for each segment.
//!
//! With them, a query can rule out a segment by date, count its games with clocks and the like, and size its batches
//! without opening the segment. The field names are part of the stored format.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use plyscan_engine::chess::{Game, HeaderField, SIDECARS, Sidecar};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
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

/// A kind of data that only some games have.
#[derive(Clone, Copy, PartialEq)]
pub enum OptionalData {
    Sidecar(Sidecar),
    /// Both players have a rating.
    Ratings,
    /// The date has at least a year.
    Date,
}

const KINDS: usize = Sidecar::COUNT + 2;

impl OptionalData {
    /// Returns every kind, in the order of the manifest and of `info`. There, ratings and dates follow the three
    /// sidecars that version 2 had.
    fn all() -> [OptionalData; KINDS] {
        std::array::from_fn(|index| match index {
            0..3 => OptionalData::Sidecar(SIDECARS[index].sidecar),
            3 => OptionalData::Ratings,
            4 => OptionalData::Date,
            _ => OptionalData::Sidecar(SIDECARS[index - 2].sidecar),
        })
    }

    fn name(self) -> &'static str {
        match self {
            OptionalData::Sidecar(sidecar) => sidecar.name(),
            OptionalData::Ratings => "ratings",
            OptionalData::Date => "dates",
        }
    }

    fn is_in(self, game: &Game) -> bool {
        match self {
            OptionalData::Sidecar(sidecar) => sidecar.is_in(game),
            OptionalData::Ratings => game.header.ratings.iter().all(Option::is_some),
            OptionalData::Date => game.header.date.year().is_some(),
        }
    }
}

/// The number of games that have each kind of optional data. It is stored as an object with a field for each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage([u64; KINDS]);

impl Coverage {
    pub fn from_fn(count: impl FnMut(OptionalData) -> u64) -> Coverage {
        Coverage(OptionalData::all().map(count))
    }

    pub fn named(&self) -> [(&'static str, u64); KINDS] {
        std::array::from_fn(|index| (OptionalData::all()[index].name(), self.0[index]))
    }

    pub fn has_any(&self, sidecar: Sidecar) -> bool {
        !self.named().contains(&(sidecar.name(), 0))
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Coverage) {
        self.0 = std::array::from_fn(|index| self.0[index] + other.0[index]);
    }
}

impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.named())
    }
}

impl<'de> Deserialize<'de> for Coverage {
    /// No game has a kind of data that the release which wrote the manifest did not know.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Coverage, D::Error> {
        let counts = BTreeMap::<String, u64>::deserialize(deserializer)?;
        Ok(Coverage::from_fn(|kind| counts.get(kind.name()).copied().unwrap_or(0)))
    }
}

impl SegmentFacts {
    /// Adds some consecutive games to the statistics. Their tags count with their mean size.
    pub fn add(&mut self, games: &[Game]) {
        let (mut bytes, mut ply_bytes, mut plies) = (0, 0, 0);
        for game in games {
            self.games_with += Coverage::from_fn(|kind| kind.is_in(game).into());
            if let Some(date) = HeaderField::Date.value_in(game).map(|date| date as u32) {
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
