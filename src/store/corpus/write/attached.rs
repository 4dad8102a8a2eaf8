//! This module writes the attachments that hold an analysis or a user's column.
//!
//! A [`ChunkSpool`] collects the chunks of one attachment. An [`AttachedChange`] fills one from a segment's present
//! attachment and the games that change. It decodes only the chunks that those games fall into, and copies the others.

use std::collections::BTreeMap;
use std::path::Path;

use super::segment_file::{SegmentFile, Spool};
use crate::Result;
use crate::corpus::Segment;
use crate::corpus::format::attached::{VALUES, VALUES_INDEX};
use crate::corpus::format::chunks::{CHUNK_GAMES, ChunkEntry, Chunks, EncodedChunk, encode_values};
use crate::corpus::format::codec::Coded;

/// The most games that wait in memory before they are encoded.
const PENDING_GAMES: usize = 8 * CHUNK_GAMES;

pub struct ChunkSpool {
    entries: Vec<ChunkEntry>,
    bytes: Spool,
}

impl ChunkSpool {
    pub fn new(folder: &Path) -> ChunkSpool {
        ChunkSpool { entries: Vec::new(), bytes: Spool::new(folder) }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Appends chunks whose entries count their games from the one with the index `first_game` in the segment.
    pub fn append(&mut self, first_game: u32, chunks: Vec<EncodedChunk>) -> Result<()> {
        for (entry, bytes) in chunks {
            let (first, last) = (first_game + entry.first, first_game + entry.last);
            self.push(ChunkEntry { first, last, ..entry }, &bytes)?;
        }
        Ok(())
    }

    fn push(&mut self, entry: ChunkEntry, bytes: &[u8]) -> Result<()> {
        self.entries.push(ChunkEntry { offset: self.bytes.len(), ..entry });
        self.bytes.put(bytes)
    }

    pub fn write_to(self, file: &mut SegmentFile) -> Result<()> {
        file.put_part(VALUES_INDEX, bytemuck::cast_slice(&self.entries), true)?;
        file.put_spooled(VALUES, self.bytes, true)
    }
}

pub struct AttachedChange<'a, T> {
    old: Option<Chunks<'a, T>>,
    /// The index of the first old chunk that has been neither copied nor decoded.
    next_chunk: usize,
    /// The values that have not been encoded yet, by the index of their game in the segment.
    pending: BTreeMap<u32, T>,
    spool: ChunkSpool,
}

impl<'a, T: Coded> AttachedChange<'a, T> {
    /// Begins to change an attachment, which the segment need not have. Any temporary file is made in `folder`.
    pub fn new(segment: &'a Segment, attachment: &str, folder: &Path) -> Result<AttachedChange<'a, T>> {
        let old = segment.attached_chunks(attachment, &(0..segment.entry().games as usize))?;
        Ok(AttachedChange { old, next_chunk: 0, pending: BTreeMap::new(), spool: ChunkSpool::new(folder) })
    }

    /// Replaces the value of a game by what `change` makes of it. The games must come in ascending order.
    pub fn change(&mut self, game: u32, change: impl FnOnce(Option<T>) -> Option<T>) -> Result<()> {
        self.advance_to(game)?;
        if self.pending.len() >= PENDING_GAMES {
            self.encode_before(game)?;
        }
        if let Some(value) = change(self.pending.remove(&game)) {
            self.pending.insert(game, value);
        }
        Ok(())
    }

    /// Takes over the old chunks that begin at or before a game. One that has room for the game is decoded, so that
    /// games which are added a few at a time still share their chunks.
    fn advance_to(&mut self, game: u32) -> Result<()> {
        while let Some(old) = &self.old
            && let Some(&entry) = old.entries.get(self.next_chunk).filter(|entry| entry.first <= game)
        {
            self.next_chunk += 1;
            if ((game - entry.first) as usize) < CHUNK_GAMES {
                self.pending.extend(old.values_by_game(&entry)?);
            } else {
                let bytes = old.stored_bytes(&entry)?;
                self.encode_before(entry.first)?;
                self.spool.push(entry, bytes)?;
            }
        }
        Ok(())
    }

    fn encode_before(&mut self, game: u32) -> Result<()> {
        let later = self.pending.split_off(&game);
        let earlier = std::mem::replace(&mut self.pending, later);
        let chunks = encode_values(earlier.iter().map(|(&game, value)| (game, std::slice::from_ref(value))))?;
        self.spool.append(0, chunks)
    }

    pub fn finish(mut self) -> Result<ChunkSpool> {
        self.advance_to(u32::MAX)?;
        self.encode_before(u32::MAX)?;
        Ok(self.spool)
    }
}
