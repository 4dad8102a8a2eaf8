//! This module checks that each row of a table is for a position of the corpus, and sorts the rows by their morsels.
//!
//! Rows wait in memory up to a limit, and past that in a temporary file. So the memory does not grow with the table.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use plyscan_engine::chess::{GameId, Sidecars};
use plyscan_engine::real::Real;

use super::error::AttachError;
use super::source::NumberBatch;
use crate::corpus::{Corpus, Morsel, SegmentEntry};
use crate::{Error, Result};

/// The most numbers that wait in memory.
const WAITING_NUMBERS: usize = 4 << 20;

/// The rows of one morsel. A row is a number with its game's index in the high bits and its ply in the low 16, followed by
/// its values.
struct MorselRows {
    morsel: Morsel,
    /// The last ply of each game.
    last_plies: Vec<u16>,
    waiting: Vec<i64>,
    /// The ranges of bytes in the temporary file that hold earlier rows.
    spilled: Vec<Range<u64>>,
}

pub struct RowsByMorsel<'a> {
    corpus: &'a Corpus,
    /// The numbers in a row.
    width: usize,
    /// The rows of each morsel that has any, by the id of its first game.
    morsels: BTreeMap<GameId, MorselRows>,
    waiting_numbers: usize,
    file: File,
    folder: PathBuf,
}

/// The position that a row is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The game's index in its morsel.
    pub index: u16,
    pub ply: u16,
    /// The offset of the row among the numbers of all rows.
    offset: usize,
}

/// The rows of one morsel, ordered by game and ply.
pub struct SortedRows {
    pub places: Vec<Place>,
    numbers: Vec<i64>,
}

impl SortedRows {
    pub fn value(&self, place: &Place, column: usize) -> Real {
        Real(self.numbers[place.offset + 1 + column])
    }

    /// Returns the game's index and the ply of the first position that has two rows.
    pub fn repeated(&self) -> Option<(usize, u16)> {
        let [first, _] = self.places.array_windows().find(|[a, b]| (a.index, a.ply) == (b.index, b.ply))?;
        Some((first.index.into(), first.ply))
    }
}

impl<'a> RowsByMorsel<'a> {
    pub fn new(corpus: &'a Corpus, columns: usize, folder: &Path) -> Result<RowsByMorsel<'a>> {
        let (file, folder) = (tempfile::tempfile_in(folder).map_err(Error::at(folder))?, folder.to_owned());
        Ok(RowsByMorsel {
            corpus,
            width: 1 + columns,
            morsels: BTreeMap::new(),
            waiting_numbers: 0,
            file,
            folder,
        })
    }

    /// Adds the rows of a batch. `error` says which table a fault is in.
    pub fn add(&mut self, batch: &NumberBatch, error: impl Fn(AttachError) -> Error) -> Result<()> {
        let mut offset = 0;
        for of_game in batch.games.chunk_by(|a, b| a == b) {
            let (game, row_at) = (of_game[0], |offset: usize| batch.first_row + offset as u64);
            let Some((rows, index)) = self.locate(game)? else {
                return Err(error(AttachError::NoSuchGame {
                    row: row_at(offset),
                    game,
                    ply: batch.plies[offset],
                }));
            };
            let last = rows.last_plies[index];
            for (offset, &ply) in (offset..).zip(&batch.plies[offset..offset + of_game.len()]) {
                if !(0..=last.into()).contains(&ply) {
                    return Err(error(AttachError::NoSuchPly { row: row_at(offset), game, ply, last }));
                }
                rows.waiting.push((index as i64) << u16::BITS | ply);
                rows.waiting.extend(batch.columns.iter().map(|column| column[offset].0));
            }
            offset += of_game.len();
        }
        self.waiting_numbers += batch.games.len() * self.width;
        if self.waiting_numbers >= WAITING_NUMBERS {
            self.spill().map_err(Error::at(&self.folder))?;
        }
        Ok(())
    }

    /// Returns the rows of a game's morsel and the game's index in it, or `None` if the corpus has no such game.
    fn locate(&mut self, game: i64) -> Result<Option<(&mut MorselRows, usize)>> {
        let Ok(id) = u64::try_from(game).map(GameId) else { return Ok(None) };
        let nearest = self.morsels.range(..=id).next_back();
        if nearest.is_none_or(|(_, rows)| rows.morsel.index_of(id).is_none()) {
            let Some(morsel) = self.corpus.locate(id)? else { return Ok(None) };
            let morsel_moves = morsel.moves(Sidecars::NONE)?;
            let last_plies =
                (0..morsel.len()).map(|index| (morsel_moves.positions(index) - 1) as u16).collect();
            let rows =
                MorselRows { morsel: morsel.clone(), last_plies, waiting: Vec::new(), spilled: Vec::new() };
            self.morsels.insert(morsel.id(0), rows);
        }
        let nearest = self.morsels.range_mut(..=id).next_back();
        Ok(nearest.and_then(|(_, rows)| rows.morsel.index_of(id).map(|index| (rows, index))))
    }

    fn spill(&mut self) -> io::Result<()> {
        for rows in self.morsels.values_mut().filter(|rows| !rows.waiting.is_empty()) {
            let (start, waiting) = (self.file.stream_position()?, std::mem::take(&mut rows.waiting));
            self.file.write_all(bytemuck::cast_slice(&waiting))?;
            rows.spilled.push(start..start + size_of_val(&waiting[..]) as u64);
        }
        self.waiting_numbers = 0;
        Ok(())
    }

    /// Returns the morsels of a segment that have rows, in their order.
    pub fn morsels_of(&self, segment: &SegmentEntry) -> Vec<Morsel> {
        let within = self.morsels.range(GameId(segment.first_game)..GameId(segment.end_game));
        within.map(|(_, rows)| rows.morsel.clone()).collect()
    }

    /// Removes and returns the rows of a morsel. No row may be added afterwards.
    pub fn take(&mut self, morsel: &Morsel) -> Result<SortedRows> {
        let rows = self.morsels.remove(&morsel.id(0));
        let (mut numbers, spilled) = rows.map(|rows| (rows.waiting, rows.spilled)).unwrap_or_default();
        for bytes in spilled {
            let first = numbers.len();
            numbers.resize(first + (bytes.end - bytes.start) as usize / size_of::<i64>(), 0);
            let read = self.file.seek(SeekFrom::Start(bytes.start));
            let read =
                read.and_then(|_| self.file.read_exact(bytemuck::cast_slice_mut(&mut numbers[first..])));
            read.map_err(Error::at(&self.folder))?;
        }
        let place = |offset: usize| Place {
            index: (numbers[offset] >> u16::BITS) as u16,
            ply: numbers[offset] as u16,
            offset,
        };
        let mut places: Vec<Place> = (0..numbers.len()).step_by(self.width).map(place).collect();
        places.sort();
        Ok(SortedRows { places, numbers })
    }
}
