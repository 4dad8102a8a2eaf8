//! This module holds the skipped duplicates that may have data that their originals lack, and merges them at the end.
//!
//! An original has usually been written by the time that its copy turns up, and segments are immutable. So the copies
//! wait in a temporary file, and at the end each segment with a game that gains anything is written once more.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use plyscan_engine::chess::{Annotation, Attached, Game, GameId, Header, Keyword, Outcome};
use serde::{Deserialize, Serialize};

use super::merge::merge;
use crate::background::check_cancelled;
use crate::compile::KernelIndexer;
use crate::corpus::{Corpus, Transaction, whole_games};
use crate::{Error, Result};

pub struct PendingCopies {
    folder: PathBuf,
    /// The temporary file, or `None` until the first copy arrives.
    file: Option<File>,
    file_len: u64,
    locations: Vec<CopyLocation>,
}

/// The location of one copy in the temporary file, with the id of its original.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CopyLocation {
    original: GameId,
    offset: u64,
    len: usize,
}

/// The serialised form of a copy. It omits the moves, which are those of the original.
#[derive(Serialize, Deserialize)]
struct StoredCopy {
    tags: Vec<(String, String)>,
    outcome: usize,
    clocks: Vec<u32>,
    elapsed: Vec<u32>,
    evals: Vec<u32>,
    annotations: Vec<Annotation>,
    attached: Option<Box<Attached>>,
}

impl StoredCopy {
    fn from_game(game: &Game) -> StoredCopy {
        StoredCopy {
            tags: game.tags.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            outcome: game.header.outcome.index(),
            clocks: bytemuck::cast_slice(&game.clocks).to_vec(),
            elapsed: bytemuck::cast_slice(&game.elapsed).to_vec(),
            evals: bytemuck::cast_slice(&game.evals).to_vec(),
            annotations: game.annotations.clone(),
            attached: game.attached.clone(),
        }
    }

    /// Rebuilds the copy as a game. Its header has the copy's outcome, and is otherwise that of the original.
    fn into_game(self, original: &Game) -> Game {
        let tags = self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let outcome = Outcome::from_index(self.outcome).unwrap_or_default();
        Game {
            clocks: bytemuck::cast_slice(&self.clocks).to_vec(),
            elapsed: bytemuck::cast_slice(&self.elapsed).to_vec(),
            evals: bytemuck::cast_slice(&self.evals).to_vec(),
            annotations: self.annotations,
            attached: self.attached,
            ..Game::from_moves(tags, Header { outcome, ..original.header }, original.moves())
        }
    }
}

impl PendingCopies {
    /// Creates an empty list, whose temporary file will be in `folder`.
    pub fn new(folder: &Path) -> PendingCopies {
        PendingCopies { folder: folder.to_owned(), file: None, file_len: 0, locations: Vec::new() }
    }

    pub fn push(&mut self, original: GameId, copy: &Game) -> Result<()> {
        let mut append = || -> io::Result<usize> {
            let bytes = serde_json::to_vec(&StoredCopy::from_game(copy))?;
            let file = match self.file.take() {
                Some(file) => file,
                None => tempfile::tempfile_in(&self.folder)?,
            };
            self.file.insert(file).write_all(&bytes)?;
            Ok(bytes.len())
        };
        let len = append().map_err(Error::at(&self.folder))?;
        self.locations.push(CopyLocation { original, offset: self.file_len, len });
        self.file_len += len as u64;
        Ok(())
    }

    /// Merges the copies into their originals, and returns the number of games that gained anything.
    pub fn merge_into(mut self, transaction: &mut Transaction) -> Result<u64> {
        if self.locations.is_empty() {
            return Ok(0);
        }
        self.locations.sort_unstable();
        let corpus = transaction.list_segments_again();
        let gaining = self.gaining_games(&corpus)?;
        for (index, entry) in corpus.entries().iter().enumerate() {
            if !entry.holds_any_of(&gaining) {
                transaction.keep(entry.clone());
                continue;
            }
            let games = corpus.games_of(index..index + 1).map(|game| {
                let (id, mut game) = game?;
                self.merge_copies(id, &mut game)?;
                Ok((id, game))
            });
            transaction.rewrite([entry], Arc::new(KernelIndexer), games, corpus.rejects_of(index))?;
        }
        Ok(gaining.len() as u64)
    }

    /// Returns the ids of the games that their copies would change, in ascending order.
    fn gaining_games(&self, corpus: &Corpus) -> Result<Vec<GameId>> {
        let mut originals: Vec<GameId> = self.locations.iter().map(|location| location.original).collect();
        originals.dedup();
        let mut gaining = Vec::new();
        for game in whole_games(corpus.by_morsel(&originals)) {
            check_cancelled()?;
            let (id, game) = game?;
            let mut merged = game.clone();
            self.merge_copies(id, &mut merged)?;
            if merged != game {
                gaining.push(id);
            }
        }
        Ok(gaining)
    }

    fn merge_copies(&self, id: GameId, game: &mut Game) -> Result<()> {
        let first = self.locations.partition_point(|location| location.original < id);
        for &location in self.locations[first..].iter().take_while(|location| location.original == id) {
            let copy = self.read(location).map_err(Error::at(&self.folder))?;
            merge(game, copy.into_game(game));
        }
        Ok(())
    }

    fn read(&self, location: CopyLocation) -> io::Result<StoredCopy> {
        let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut bytes = vec![0; location.len];
        file.seek(SeekFrom::Start(location.offset))?;
        file.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}
