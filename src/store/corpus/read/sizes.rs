//! This module adds up the bytes that each named part of a corpus takes on disk, over all its segments.

use indexmap::IndexMap;
use plyscan_engine::chess::Sidecar;

use crate::Result;
use crate::corpus::format::conditions::ConditionIndex;
use crate::corpus::format::manifest::{GAMES, PLIES, REJECTS};
use crate::corpus::format::part::Part;
use crate::corpus::{Corpus, version_1};

/// The size in bytes of each part, by name. Every part that this release knows is listed, even if its size is 0.
pub struct Sizes {
    /// The parts in the folder `scan`, which searches map, and then the attachments.
    pub in_scan: IndexMap<String, u64>,
    /// The Parquet files.
    pub tables: IndexMap<String, u64>,
}

/// The name under which the checksums, the directories and the padding between parts are counted.
const CHECKSUMS: &str = "checksums";

impl Sizes {
    pub fn from_corpus(corpus: &Corpus) -> Result<Sizes> {
        let none = |name: &str| (name.to_owned(), 0);
        let mut sizes = Sizes {
            in_scan: Part::all().map(|part| counted_as(part.name())).chain([CHECKSUMS]).map(none).collect(),
            tables: [GAMES, PLIES, REJECTS].into_iter().map(none).collect(),
        };
        for (segment_index, entry) in corpus.entries().iter().enumerate() {
            let segment = corpus.segment(segment_index)?;
            let mut rest: u64 = entry.files.values().sum();
            for (name, part) in &segment.stored.parts {
                let bytes = part.bytes.size() as u64;
                rest = rest.saturating_sub(bytes);
                let group =
                    if sizes.tables.contains_key(name) { &mut sizes.tables } else { &mut sizes.in_scan };
                *group.entry(counted_as(name).to_owned()).or_default() += bytes;
            }
            sizes.in_scan[CHECKSUMS] += rest;
            for (name, attachment) in &entry.attachments {
                let name = if ConditionIndex::owns(name) { "indexes" } else { name };
                *sizes.in_scan.entry(name.to_owned()).or_default() += attachment.len;
            }
        }
        Ok(sizes)
    }

    pub fn total(&self) -> u64 {
        self.in_scan.values().chain(self.tables.values()).sum()
    }
}

/// Returns the name under which a part is counted. For example, `positions.games` counts as `positions`.
fn counted_as(name: &str) -> &str {
    match name {
        version_1::NOTES | version_1::NOTED => Sidecar::Clocks.name(),
        _ => name.split_once('.').map_or(name, |(whole, _)| whole),
    }
}
