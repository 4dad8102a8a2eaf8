//! The named parts of a segment, and the directory that lists them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::paging::Paging;
use crate::chess::Sidecar;

/// The parts of the segment file that this release reads. The Parquet files are parts too, by their kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Headers,
    Moves,
    Players,
    Skip,
    Checks,
    Departures,
    Endings,
    /// The three parts of the position index.
    Positions,
    Replies,
    GamesByOpening,
    /// The two parts of the material index.
    Materials,
    GamesByMaterial,
    /// For each game, its id less the segment's first.
    Ids,
    Starts,
    Oversize,
    /// For each game, its time of day.
    Times,
    FideIds,
    Chunks(Sidecar),
    ChunkIndex(Sidecar),
}

impl Part {
    const INDEXES: [Part; 9] = [
        Part::Skip,
        Part::Checks,
        Part::Departures,
        Part::Endings,
        Part::Positions,
        Part::Replies,
        Part::GamesByOpening,
        Part::Materials,
        Part::GamesByMaterial,
    ];

    pub fn all() -> impl Iterator<Item = Part> {
        use Part::*;
        let of_sidecars = Sidecar::ALL.into_iter().flat_map(|sidecar| [Chunks(sidecar), ChunkIndex(sidecar)]);
        let of_games = [Headers, Moves, Players, Ids, Starts, Oversize, Times, FideIds];
        of_games.into_iter().chain(of_sidecars).chain(Part::INDEXES)
    }

    pub fn name(self) -> &'static str {
        match self {
            Part::Headers => "headers",
            Part::Moves => "moves",
            Part::Players => "players",
            Part::Skip => "skip",
            Part::Checks => "checks",
            Part::Departures => "departures",
            Part::Endings => "endings",
            Part::Positions => "positions",
            Part::Replies => "positions.replies",
            Part::GamesByOpening => "positions.games",
            Part::Materials => "materials",
            Part::GamesByMaterial => "materials.games",
            Part::Ids => "ids",
            Part::Starts => "starts",
            Part::Oversize => "oversize",
            Part::Times => "times",
            Part::FideIds => "fide_ids",
            Part::Chunks(sidecar) => sidecar.name(),
            Part::ChunkIndex(Sidecar::Clocks) => "clocks.index",
            Part::ChunkIndex(Sidecar::Evals) => "evaluations.index",
            Part::ChunkIndex(Sidecar::Annotations) => "annotations.index",
            Part::ChunkIndex(Sidecar::Elapsed) => "elapsed.index",
        }
    }

    /// Whether a reader that does not know it would answer wrongly. An index only saves time.
    pub fn is_required(self) -> bool {
        !Part::INDEXES.contains(&self)
    }
}

/// Ends the segment file, before its own length.
#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    pub parts: BTreeMap<String, PartEntry>,
    /// Where the checksums of all parts' pages begin. They end at the directory.
    pub sums_at: u64,
    pub sums_checksum: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PartEntry {
    /// `None` for a file of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    pub len: u64,
    /// The place of its first page among the checksums.
    pub first_sum: u64,
    #[serde(default, skip_serializing_if = "Paging::is_default")]
    pub sums: Paging,
    pub required: bool,
}

/// Of each part in the segment file.
pub const ALIGNMENT: u64 = 64;
