//! This module writes the files of one segment from groups of games that are already encoded.
//!
//! Groups must be appended in the order of their ids. The moves and the Parquet row groups go straight to their files.
//! The other parts are buffered, in memory or in temporary files, and are added to the segment file when the segment is
//! finished.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arrow::array::BooleanBufferBuilder;
use bytemuck::cast_slice;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use plyscan_engine::chess::{GameId, Sidecar};
use shakmaty::Color;

use super::attached::ChunkSpool;
use super::group::PackedGames;
use super::segment_file::{SegmentFile, Spool};
use crate::Result;
use crate::columns::{GameColumn, PlyColumn};
use crate::corpus::format::chunks::ChunkEntry;
use crate::corpus::format::headers::{self, BLOCK_GAMES, ScoreHeader};
use crate::corpus::format::manifest::{
    FORMAT_VERSION, GAMES, PLIES, REJECTS, SEGMENT, SegmentEntry, file_path,
};
use crate::corpus::format::part::Part;
use crate::corpus::format::records::Oversize;
use crate::corpus::index::batch::{GameBits, bit_parts};
use crate::corpus::index::materials::MaterialLists;
use crate::corpus::index::positions::{OpeningLines, PositionParts};
use crate::corpus::parquet::{TableWriter, append_row_group, finish_table, parquet_writer};
use crate::corpus::storage::sink::Sink;
use crate::corpus::{EncodedGroup, Reject, SegmentFacts};
use crate::parallel::beside;

/// The most games in a segment.
pub const SEGMENT_GAMES: usize = 1 << 20;
/// A segment is full at this many half-moves. Offsets into the moves have 32 bits, so one more group still fits.
const SEGMENT_HALF_MOVES: u64 = 1 << 30;
/// A segment is full at this many bytes of player names, which bounds the memory that they take however long they are.
const SEGMENT_NAME_BYTES: usize = 128 << 20;
const SEGMENT_ROW_GROUPS: usize = 1000;

pub struct SegmentWriter {
    entry: SegmentEntry,
    facts: SegmentFacts,
    /// The headers of the block that is being filled.
    headers: Vec<ScoreHeader>,
    game_bits: Vec<GameBits>,
    checks: BooleanBufferBuilder,
    lines: OpeningLines,
    materials: MaterialLists,
    names: IndexSet<Box<str>, RandomState>,
    name_bytes: usize,
    /// Whether any game has a time of day.
    has_times: bool,
    /// The segment file. The moves go straight into it, and the other parts wait in `spools` until the moves end.
    file: SegmentFile,
    spools: Vec<(Part, Spool)>,
    /// The chunks of each attachment that the games carry, by its name. The transaction takes and writes them.
    pub attached: BTreeMap<String, ChunkSpool>,
    folder: PathBuf,
    games: TableWriter,
    plies: Option<TableWriter>,
    rejects: TableWriter,
}

impl SegmentWriter {
    /// Creates the files of an empty segment. No game that is appended may have an id below `first`.
    pub fn create(folder: &Path, number: u32, first: GameId, lean: bool) -> Result<SegmentWriter> {
        let table = |kind, schema| -> Result<_> {
            Ok(parquet_writer(Sink::create(folder.join(file_path(kind, number)))?, schema)?.0)
        };
        let mut file = SegmentFile::create(folder, SEGMENT, number)?;
        file.start_part(Part::Moves.name());
        Ok(SegmentWriter {
            entry: SegmentEntry {
                number,
                version: FORMAT_VERSION,
                first_game: first.0,
                end_game: first.0,
                ..SegmentEntry::default()
            },
            facts: SegmentFacts::default(),
            headers: Vec::new(),
            game_bits: Vec::new(),
            checks: BooleanBufferBuilder::new(0),
            lines: OpeningLines::default(),
            materials: MaterialLists::default(),
            names: IndexSet::default(),
            name_bytes: 0,
            has_times: false,
            file,
            spools: Part::all().map(|part| (part, Spool::new(folder))).collect(),
            attached: BTreeMap::new(),
            folder: folder.to_owned(),
            games: table(GAMES, GameColumn::stored_schema())?,
            plies: (!lean).then(|| table(PLIES, PlyColumn::stored_schema())).transpose()?,
            rejects: table(REJECTS, Reject::schema())?,
        })
    }

    fn spool(&mut self, wanted: Part) -> &mut Spool {
        let index = self.spools.iter().position(|(part, _)| *part == wanted).unwrap_or(0);
        &mut self.spools[index].1
    }

    pub fn can_append(&self, encoded: &EncodedGroup) -> bool {
        let ids = &encoded.ids;
        self.entry.games as usize + ids.len() <= SEGMENT_GAMES
            && ids.last().is_none_or(|last| last.0 - self.entry.first_game < u32::MAX.into())
            && self.entry.half_moves < SEGMENT_HALF_MOVES
            && self.name_bytes < SEGMENT_NAME_BYTES
            && self.games.flushed_row_groups().len().max(self.rejects.flushed_row_groups().len())
                < SEGMENT_ROW_GROUPS
    }

    pub fn append(&mut self, encoded: EncodedGroup) -> Result<()> {
        let EncodedGroup {
            ids,
            packed,
            facts,
            reject_count,
            index_batch,
            sidecars,
            attached,
            games,
            rejects,
            plies,
        } = encoded;
        for (sidecar, chunks) in Sidecar::all().zip(sidecars) {
            for (entry, bytes) in chunks {
                let (before, offset) = (self.entry.games, self.spool(Part::Chunks(sidecar)).len());
                let entry =
                    ChunkEntry { first: before + entry.first, last: before + entry.last, offset, ..entry };
                self.spool(Part::ChunkIndex(sidecar)).put(&[entry])?;
                self.spool(Part::Chunks(sidecar)).put(&bytes)?;
            }
        }
        for (name, chunks) in attached {
            self.attached
                .entry(name)
                .or_insert_with(|| ChunkSpool::new(&self.folder))
                .append(self.entry.games, chunks)?;
        }
        self.push_games(&ids, &packed, &index_batch.games)?;
        self.checks.append_packed_range(0..index_batch.checks.len(), index_batch.checks.as_slice());
        self.lines.append(index_batch.lines);
        self.materials.append(index_batch.materials);
        self.facts.merge(&facts);
        self.entry.rejects += reject_count as u64;
        if !ids.is_empty() {
            append_row_group(&mut self.games, |group| games.append_to(group))?;
        }
        if !rejects.is_empty() {
            append_row_group(&mut self.rejects, |group| {
                rejects.into_iter().try_for_each(|chunk| chunk.append_to_row_group(group))
            })?;
        }
        if let Some(file) = &mut self.plies {
            for chunks in plies {
                append_row_group(file, |group| {
                    chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))
                })?;
            }
        }
        Ok(())
    }

    fn push_games(&mut self, ids: &[GameId], packed: &PackedGames, bits: &[GameBits]) -> Result<()> {
        let before = self.entry.games;
        for &record in &packed.oversize {
            self.spool(Part::Oversize).put(&[Oversize { game: before + record.game, ..record }])?;
        }
        for mut record in packed.starts.iter().copied() {
            record.game += before;
            self.spool(Part::Starts).put(&[record])?;
        }
        for mut record in packed.fide_ids.iter().copied() {
            record.game += before;
            self.spool(Part::FideIds).put(&[record])?;
        }
        self.spool(Part::Times).put(&packed.times)?;
        self.has_times |= packed.times.iter().any(|time| time.is_known());
        self.file.put(&packed.words)?;
        for (index, (&id, &(mut header, moves))) in ids.iter().zip(&packed.headers).enumerate() {
            if self.entry.games == 0 {
                self.entry.first_game = id.0;
            }
            self.entry.end_game = id.0 + 1;
            let offset = (id.0 - self.entry.first_game) as u32;
            self.spool(Part::Ids).put(&[offset])?;
            for color in Color::ALL {
                header.put(
                    headers::player(color),
                    packed.player(index, color).map_or(0, |name| self.player_id(name)),
                );
            }
            header.put(headers::MOVES, self.entry.half_moves as u32);
            self.entry.games += 1;
            self.entry.half_moves += moves as u64;
            self.headers.push(header);
            self.game_bits.push(bits[index]);
            if self.headers.len() == BLOCK_GAMES {
                self.flush_block()?;
            }
        }
        Ok(())
    }

    fn player_id(&mut self, name: &str) -> u32 {
        let index = self.names.get_index_of(name).unwrap_or_else(|| {
            self.name_bytes += name.len();
            self.names.insert_full(name.into()).0
        });
        index as u32 + 1
    }

    fn flush_block(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.headers);
        self.spool(Part::Headers).put(&ScoreHeader::transpose(&rows))?;
        let parts = bit_parts(&std::mem::take(&mut self.game_bits));
        parts.into_iter().try_for_each(|(part, words)| self.spool(part).put(&words))
    }

    /// Writes the players part: the number of names, the offset at which each ends, and then their text.
    fn put_players(&mut self) -> Result<()> {
        let names = std::mem::take(&mut self.names);
        let ends = names.iter().scan(0, |end, name| {
            *end += name.len() as u32;
            Some(*end)
        });
        let players = self.spool(Part::Players);
        players.put(&[names.len() as u32].into_iter().chain(ends).collect::<Vec<_>>())?;
        names.iter().try_for_each(|name| players.put(name.as_bytes()))
    }

    /// Writes everything but the position index and the directory, and syncs it to disk.
    fn write_all_but_positions(mut self) -> Result<(SegmentFile, SegmentEntry)> {
        self.flush_block()?;
        self.put_players()?;
        // The bits of the checks are read as whole 64-bit words, so they are padded.
        self.checks.resize(self.checks.len().next_multiple_of(64));
        let checks = self.checks.finish();
        self.spool(Part::Checks).put(checks.values())?;
        let (listed, games) = std::mem::take(&mut self.materials).finish();
        self.spool(Part::Materials).put(&listed)?;
        self.spool(Part::GamesByMaterial).put(&games)?;

        self.file.end_part(Part::Moves.name(), Part::Moves.is_required())?;
        for (part, spool) in self.spools {
            let is_needed = match part {
                Part::Ids => self.entry.has_gaps(),
                Part::Times => self.has_times,
                _ => true,
            };
            if is_needed {
                self.file.put_spooled(part.name(), spool, part.is_required())?;
            }
        }
        for (kind, table) in [(GAMES, Some(self.games)), (PLIES, self.plies), (REJECTS, Some(self.rejects))] {
            if let Some(table) = table {
                self.file.add_file(kind, finish_table(table)?, true);
            }
        }
        self.file.sync()?;
        Ok((self.file, SegmentEntry { facts: Some(self.facts), ..self.entry }))
    }

    /// Completes the files, and returns the segment's entry for the manifest. The thread pool builds the position index
    /// while a separate thread waits for the disk.
    pub fn finish(mut self) -> Result<SegmentEntry> {
        let lines = std::mem::take(&mut self.lines);
        let (written, positions) = beside(|| self.write_all_but_positions(), || lines.finish())?;
        let ((mut file, entry), PositionParts { listed, replies, games }) = (written?, positions);
        let parts = [
            (Part::Positions, cast_slice(&listed)),
            (Part::Replies, &replies[..]),
            (Part::GamesByOpening, cast_slice(&games)),
        ];
        for (part, bytes) in parts {
            file.put_part(part.name(), bytes, part.is_required())?;
        }
        file.finish(entry)
    }
}
