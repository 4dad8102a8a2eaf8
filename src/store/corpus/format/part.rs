//! This module names the parts of a segment, and defines the directory that lists them.
//!
//! A part is a named range of bytes with its own checksums. A reader ignores a part that it does not know unless the
//! directory marks it as required, which lets later releases add indexes. The names of parts and of the directory's
//! fields are part of the stored format.

use std::collections::BTreeMap;

use plyscan_engine::chess::Sidecar;
use serde::{Deserialize, Serialize};

use crate::corpus::storage::verified_bytes::Paging;

/// The parts of the segment file that this release reads. The directory also lists the Parquet files as parts, under
/// the names `games`, `plies` and `rejects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Headers,
    Moves,
    Players,
    Skip,
    Checks,
    Departures,
    Endings,
    /// The position index consists of this part, `Replies` and `GamesByOpening`.
    Positions,
    Replies,
    GamesByOpening,
    /// The material index consists of this part and `GamesByMaterial`.
    Materials,
    GamesByMaterial,
    /// Each game's id minus the segment's first id. It is stored only if the ids have gaps.
    Ids,
    Starts,
    Oversize,
    /// Each game's time of day.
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
        let sidecar_parts = Sidecar::all().flat_map(|sidecar| [Chunks(sidecar), ChunkIndex(sidecar)]);
        let game_parts = [Headers, Moves, Players, Ids, Starts, Oversize, Times, FideIds];
        game_parts.into_iter().chain(sidecar_parts).chain(Part::INDEXES)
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
            Part::ChunkIndex(sidecar) => sidecar.column().index_name,
        }
    }

    /// Returns whether a reader that does not know this part would give wrong answers. An index only saves time, so it
    /// is not required.
    pub fn is_required(self) -> bool {
        !Part::INDEXES.contains(&self)
    }
}

/// The list of a segment's parts. It is stored as JSON at the end of the segment file, followed only by its length.
#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    pub parts: BTreeMap<String, PartEntry>,
    /// The byte offset at which the page checksums of all parts begin. They end at the directory.
    pub sums_at: u64,
    pub sums_checksum: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PartEntry {
    /// The part's byte offset in the segment file, or `None` if the part is a file of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    pub len: u64,
    /// The index of the checksum of the part's first page among all checksums.
    pub first_sum: u64,
    #[serde(default, skip_serializing_if = "Paging::is_default")]
    pub sums: Paging,
    pub required: bool,
}

/// Each part in the segment file begins at a multiple of this many bytes.
pub const ALIGNMENT: u64 = 64;
