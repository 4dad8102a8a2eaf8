//! This module writes and reads a sidecar: the clocks, elapsed times, evaluations, annotations or variations that only
//! some games have. An analysis and a user's column are stored in the same way.
//!
//! A sidecar is stored as zstd chunks, each with the values of a few games, and an index of the chunks in the order of
//! their games. Reading one game therefore decompresses only one chunk. A game without the sidecar takes no space.

use std::cell::OnceCell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{Field, Game, GameMoves, Sidecar, TypedField};

use super::codec::{Coded, put, take};
use crate::corpus::storage::verified_bytes::VerifiedBytes;
use crate::{Error, Result};

/// The most games that a chunk spans. Larger chunks compress better, and smaller ones are quicker to read one game
/// from.
pub const CHUNK_GAMES: usize = 256;
/// A chunk takes no further game once it has this many uncompressed bytes.
const CHUNK_BYTES: usize = 1 << 20;
/// The limit on the size of a decompressed chunk. It allows for [`CHUNK_BYTES`] and one more game of the greatest size.
const MAX_CHUNK_BYTES: u32 = 256 << 20;
const ZSTD_LEVEL: i32 = 3;

/// The record of one chunk in a sidecar's index. Its offset and lengths are in bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ChunkEntry {
    /// The indices in the segment of the chunk's first and last game.
    pub first: u32,
    pub last: u32,
    pub offset: u64,
    pub stored_len: u32,
    pub len: u32,
}

/// A compressed chunk and its entry. The entry counts games from the first one given to [`encode`], and has no offset
/// yet.
pub type EncodedChunk = (ChunkEntry, Vec<u8>);

/// Encodes one sidecar of these games. Within a chunk, each game is written as its distance from the chunk's first
/// game, the number of its values, and then the values.
pub fn encode(sidecar: Sidecar, games: &[Game]) -> Result<Vec<EncodedChunk>> {
    match &sidecar.column().field {
        TypedField::Times(field) => encode_field(field, games),
        TypedField::Evals(field) => encode_field(field, games),
        TypedField::Annotations(field) => encode_field(field, games),
        TypedField::Variations(field) => encode_field(field, games),
    }
}

fn encode_field<T: Coded>(field: &Field<T>, games: &[Game]) -> Result<Vec<EncodedChunk>> {
    encode_values((0u32..).zip(games.iter().map(field.get)))
}

/// Encodes the values of games that are given with their indices, in ascending order.
pub fn encode_values<'a, T: Coded>(games: impl Iterator<Item = (u32, &'a [T])>) -> Result<Vec<EncodedChunk>> {
    let mut with_values = games.filter(|(_, values)| !values.is_empty()).peekable();
    let mut chunks = Vec::new();
    while let Some(&(first, _)) = with_values.peek() {
        let (mut bytes, mut last) = (Vec::new(), first);
        while let Some((index, values)) = with_values
            .next_if(|&(index, _)| ((index - first) as usize) < CHUNK_GAMES && bytes.len() < CHUNK_BYTES)
        {
            put((index - first).into(), &mut bytes);
            put(values.len() as u64, &mut bytes);
            T::encode(values, &mut bytes);
            last = index;
        }
        let stored =
            zstd::bulk::compress(&bytes, ZSTD_LEVEL).map_err(|error| Error::Internal(error.to_string()))?;
        let entry =
            ChunkEntry { first, last, offset: 0, stored_len: stored.len() as u32, len: bytes.len() as u32 };
        chunks.push((entry, stored));
    }
    Ok(chunks)
}

/// Returns the entries of the chunks whose range overlaps these games.
pub fn overlapping<'a>(index: &'a VerifiedBytes, games: &Range<usize>) -> Result<&'a [ChunkEntry]> {
    let entries = index.all::<ChunkEntry>()?;
    let from = &entries[entries.partition_point(|entry| (entry.last as usize) < games.start)..];
    Ok(&from[..from.partition_point(|entry| (entry.first as usize) < games.end)])
}

/// Returns the ranges of these games that chunks cover, counted from the first of the games.
pub fn games_in(index: &VerifiedBytes, games: &Range<usize>) -> Result<Vec<Range<usize>>> {
    let offset = |game: usize| game.clamp(games.start, games.end) - games.start;
    let covered =
        |entry: &ChunkEntry| offset(entry.first as usize)..offset(entry.last.max(entry.first) as usize + 1);
    Ok(overlapping(index, games)?.iter().map(covered).collect())
}

struct Unpacked<T> {
    /// Each game's index in the segment, and its range in `values`.
    games: Vec<(usize, Range<usize>)>,
    values: Vec<T>,
}

/// A reader of a sidecar.
pub struct ChunkReader<'a, T> {
    pub sidecar: Sidecar,
    field: &'a Field<T>,
    pub chunks: Chunks<'a, T>,
}

impl<'a, T: Coded> ChunkReader<'a, T> {
    pub fn new(
        sidecar: Sidecar,
        field: &'a Field<T>,
        stored: &'a VerifiedBytes,
        entries: &'a [ChunkEntry],
    ) -> Self {
        ChunkReader { sidecar, field, chunks: Chunks::new(sidecar.name(), stored, entries) }
    }

    /// Lends a game's values to its moves, if those carry this sidecar.
    pub fn lend<'s>(&'s self, game: usize, moves: &mut GameMoves<'s>) -> Result<()> {
        if let Some(lend) = self.field.lend {
            let values = self.chunks.get(game, moves.words.len())?;
            lend(moves, values);
        }
        Ok(())
    }

    /// Copies a game's values into `whole`, which must already have its moves.
    pub fn copy(&self, game: usize, whole: &mut Game) -> Result<()> {
        let values = self.chunks.get(game, whole.words.len())?;
        (self.field.set)(whole, values);
        Ok(())
    }
}

/// Some chunks, each of which is decompressed when one of its games is first requested.
pub struct Chunks<'a, T> {
    /// What messages call the values.
    name: &'static str,
    stored: &'a VerifiedBytes,
    pub entries: &'a [ChunkEntry],
    chunks: Vec<OnceCell<Unpacked<T>>>,
}

impl<'a, T: Coded> Chunks<'a, T> {
    pub fn new(name: &'static str, stored: &'a VerifiedBytes, entries: &'a [ChunkEntry]) -> Self {
        Chunks { name, stored, entries, chunks: entries.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn stored_bytes(&self, entry: &ChunkEntry) -> Result<&'a [u8]> {
        self.stored.values(entry.offset as usize, entry.stored_len as usize)
    }

    /// Decodes a chunk in which each game has one value, and returns those with the indices of their games.
    pub fn values_by_game(&self, entry: &ChunkEntry) -> Result<impl Iterator<Item = (u32, T)> + use<T>> {
        let Unpacked { games, values } = self.unpack(entry)?;
        Ok(games.into_iter().map(|(game, _)| game as u32).zip(values))
    }

    /// Returns the values of the game with this index in the segment and this number of moves. They are empty if the
    /// game has none.
    pub fn get(&self, game: usize, moves: usize) -> Result<&[T]> {
        let chunk_index = self.entries.partition_point(|entry| (entry.last as usize) < game);
        let Some(entry) = self.entries.get(chunk_index).filter(|entry| entry.first as usize <= game) else {
            return Ok(&[]);
        };
        let chunk = match self.chunks[chunk_index].get() {
            Some(chunk) => chunk,
            None => {
                let unpacked = self.unpack(entry)?;
                self.chunks[chunk_index].get_or_init(|| unpacked)
            }
        };
        let found = chunk.games.binary_search_by_key(&game, |(index, _)| *index);
        let values = found.map_or(&[][..], |found| &chunk.values[chunk.games[found].1.clone()]);
        if !values.is_empty() && !T::fit(values, moves) {
            return Err(self.stored.damaged(format!("a game's {} do not fit its moves", self.name)));
        }
        Ok(values)
    }

    fn unpack(&self, entry: &ChunkEntry) -> Result<Unpacked<T>> {
        let stored = self.stored_bytes(entry)?;
        let decode = || {
            let bytes = zstd::bulk::decompress(stored, entry.len.min(MAX_CHUNK_BYTES) as usize).ok()?;
            let (mut bytes, mut chunk) = (&bytes[..], Unpacked { games: Vec::new(), values: Vec::new() });
            while !bytes.is_empty() {
                let game = (entry.first as usize).checked_add(take(&mut bytes)? as usize)?;
                let (start, count) = (chunk.values.len(), take(&mut bytes)? as usize);
                T::decode(&mut bytes, count, &mut chunk.values)?;
                chunk.games.push((game, start..chunk.values.len()));
            }
            Some(chunk)
        };
        decode().ok_or_else(|| self.stored.damaged(format!("its {} cannot be unpacked", self.name)))
    }
}
