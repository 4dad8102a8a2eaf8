//! This module holds everything that is needed only to read a corpus of format version 1, which the first release
//! wrote.
//!
//! That version has a file for each part and no directory, no statistics in its manifest, and its own layout of clocks
//! and evaluations. Such a corpus must open whole, also where it cannot be written, so nothing here converts a file.
//! The other modules call the methods defined here when a manifest or a segment says that it has version 1.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use bytemuck::{Pod, Zeroable};
use parquet::file::metadata::RowGroupMetaData;
use plyscan_engine::chess::{Clock, Eval, Game, GameId, HeaderField, Sidecar};
use shakmaty::Color;

use super::format::facts::{Coverage, OptionalData};
use super::format::manifest::{GAMES, Manifest, PLIES, REJECTS, SegmentEntry};
use super::format::records;
use super::format::stored::{StoredPart, StoredParts, open_file, read_sums};
use super::storage::files::Storage;
use super::storage::verified_bytes::{Paging, VerifiedBytes};
use super::{Morsel, Segment};
use crate::Result;
use crate::columns::PlyColumn;

/// The parts that hold the clocks and evaluations, and the [`Noted`] records that point into them.
pub const NOTES: &str = "notes";
pub const NOTED: &str = "noted";

impl SegmentEntry {
    /// The kinds of file that a segment has. The last holds the checksums of the others, in this order.
    pub(super) const VERSION_1_FILES: [&str; 12] = [
        "headers", "moves", "skip", "starts", "oversize", "players", NOTES, NOTED, GAMES, PLIES, REJECTS,
        "sums",
    ];
}

impl Manifest {
    /// Fills in the fields that version 1 lacks, and returns the checksum as version 1 defines it: the CRC-32 of the
    /// compact JSON with the checksum field set to 0.
    pub(super) fn complete_version_1(&mut self) -> u32 {
        let segment_text = |segment: &SegmentEntry| {
            let SegmentEntry { number, first_game, games, half_moves, rejects, checksum, .. } = segment;
            let length = |kind: &&str| Some(format!("\"{kind}\":{}", segment.files.get(*kind)?));
            let files = SegmentEntry::VERSION_1_FILES.iter().filter_map(length).collect::<Vec<_>>().join(",");
            format!(
                "{{\"number\":{number},\"first_game\":{first_game},\"games\":{games},\"half_moves\":{half_moves},\
                 \"rejects\":{rejects},\"files\":{{{files}}},\"checksum\":{checksum}}}"
            )
        };
        let segments = self.segments.iter().map(segment_text).collect::<Vec<_>>().join(",");
        let source =
            self.source.as_deref().map(|source| format!("\"source\":{},", serde_json::Value::from(source)));
        let (lean, source) = (self.lean, source.unwrap_or_default());
        let text = format!(
            "{{\"format_version\":1,\"lean\":{lean},{source}\"segments\":[{segments}],\"checksum\":0}}"
        );

        for segment in &mut self.segments {
            segment.end_game = segment.first_game.saturating_add(segment.games.into());
            self.next_segment = self.next_segment.max(segment.number.saturating_add(1));
        }
        self.next_game = self.games();
        crc32fast::hash(text.as_bytes())
    }
}

impl StoredParts {
    pub(super) fn open_version_1(storage: &dyn Storage, entry: &SegmentEntry) -> Result<StoredParts> {
        let [kinds @ .., sums_kind] = SegmentEntry::VERSION_1_FILES;
        let file = open_file(storage, entry, sums_kind)?;
        let sums = file.past_cache(|| read_sums(&file, 0..file.len, entry.checksum))?;
        let (mut parts, mut unread_sums) = (BTreeMap::new(), sums.clone());
        for kind in kinds.into_iter().filter(|&kind| kind != PLIES || entry.files.contains_key(kind)) {
            let part = open_file(storage, entry, kind)?;
            let bytes = VerifiedBytes::new(&part, 0..part.len, Paging::Separate, &unread_sums)?;
            unread_sums = unread_sums.slice(Paging::Separate.pages(0..part.len).len() * 4..);
            parts.insert(kind.to_owned(), StoredPart { bytes, required: false, is_file: true });
        }
        Ok(StoredParts { parts, file, sums, sums_checksum: entry.checksum, padding: Vec::new() })
    }
}

/// The offsets of a game's clocks and evaluations in the part [`NOTES`], counted in four-byte values.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Noted {
    game: u32,
    clocks: u32,
    evals: u32,
}

/// The offset that says that a game has no such values.
const ABSENT: u32 = u32::MAX;

/// A reader of a morsel's clocks and evaluations, which are stored uncompressed.
pub struct NoteReader<'a> {
    records: Vec<Noted>,
    values: &'a VerifiedBytes,
    /// The index in the segment of the morsel's first game.
    first: usize,
}

impl<'a> NoteReader<'a> {
    pub fn new(morsel: &'a Morsel) -> Result<NoteReader<'a>> {
        let (segment, games) = (morsel.segment(), morsel.range());
        let noted =
            records::within::<Noted>(segment.named_part(NOTED).all()?, games.clone(), |noted| noted.game);
        let records = noted.map(|(_, &noted)| noted).collect();
        Ok(NoteReader { records, values: segment.named_part(NOTES), first: games.start })
    }

    /// Returns the clocks and evaluations of the game with this index in the segment and this number of moves.
    pub fn get(&self, game: usize, moves: usize) -> Result<(&'a [Clock], &'a [Eval])> {
        let Ok(found) = self.records.binary_search_by_key(&game, |noted| noted.game as usize) else {
            return Ok((&[], &[]));
        };
        let Noted { clocks, evals, .. } = self.records[found];
        let len = |offset| if offset == ABSENT { 0 } else { moves };
        let clocks = self.values.values(clocks as usize * 4, len(clocks))?;
        Ok((clocks, self.values.values(evals as usize * 4, len(evals))?))
    }

    /// Returns a range of one index in the morsel for each game that has the sidecar.
    pub fn games_with(&self, sidecar: Sidecar) -> Vec<Range<usize>> {
        let has = |noted: &&Noted| match sidecar {
            Sidecar::Clocks => noted.clocks != ABSENT,
            Sidecar::Evals => noted.evals != ABSENT,
            _ => false,
        };
        let indices = self.records.iter().filter(has).map(|noted| noted.game as usize - self.first);
        indices.map(|index| index..index + 1).collect()
    }
}

/// Counts the games with optional data, as the manifest has no statistics.
pub fn coverage(morsel: &Morsel) -> Result<Coverage> {
    let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
    let (white, black, date) = (white?, black?, morsel.values(HeaderField::Date)?);
    let (notes, games) = (NoteReader::new(morsel)?, || 0..morsel.len());
    Ok(Coverage::from_fn(|kind| match kind {
        OptionalData::Sidecar(sidecar) => notes.games_with(sidecar).len() as u64,
        OptionalData::Ratings => games().filter_map(|index| white(index).and(black(index))).count() as u64,
        OptionalData::Date => games().filter_map(&date).count() as u64,
    }))
}

impl Segment {
    /// Estimates the largest size of a game's tags, as the manifest has no statistics. It is the average bytes of text
    /// per row in the row group where that average is highest.
    pub(super) fn widest_tags_in_version_1(&self) -> Result<usize> {
        let width = |group: &RowGroupMetaData| {
            let texts = group.columns().iter().filter_map(|column| column.unencoded_byte_array_data_bytes());
            texts.fold(0, i64::saturating_add) / group.num_rows().max(1)
        };
        Ok(self.games.metadata()?.metadata().row_groups().iter().map(width).max().unwrap_or(0) as usize)
    }
}

/// Returns the column `opening` as the first release stored it, from the tag Opening alone.
pub fn opening_column(games: &[Game]) -> ArrayRef {
    Arc::new(games.iter().map(|game| game.tags.known("Opening")).collect::<StringArray>())
}

/// Returns the column `eval_cp` as the first release stored it, without centipawns beside a mate in 0.
pub fn centipawns_column(ids: &[GameId], games: &[Game]) -> ArrayRef {
    let mut games = games.to_vec();
    let evals = games.iter_mut().flat_map(|game| &mut game.evals);
    evals.filter(|eval| eval.mate() == Some(0)).for_each(|eval| *eval = Eval::NONE);
    PlyColumn::EvalCentipawns.array_of_games(ids, &games)
}
