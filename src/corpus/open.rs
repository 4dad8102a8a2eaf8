//! An open corpus.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::RecordBatch;

use super::{Manifest, Morsel, NoSuchGame, Segment};
use crate::Result;
use crate::background::check_cancelled;
use crate::chess::{Game, GameId};
use crate::columns::{BATCH_BYTES, Batches};

/// A compiled collection of games, as it was when it was opened. Cloning it is cheap.
///
/// The crate's front page has an example.
#[derive(Clone, Debug)]
pub struct Corpus(Arc<OpenCorpus>);

#[derive(Debug)]
struct OpenCorpus {
    path: PathBuf,
    manifest: Manifest,
    segments: Vec<Arc<Segment>>,
}

impl Corpus {
    /// Opens the folder that [`compile`](crate::compile()) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Corpus> {
        let path = path.as_ref();
        let mut manifest = Manifest::read(path)?;
        loop {
            let segments = manifest.segments.iter().map(|entry| Segment::open(path, entry).map(Arc::new));
            match segments.collect() {
                Ok(segments) => {
                    return Ok(Corpus(Arc::new(OpenCorpus { path: path.to_owned(), manifest, segments })));
                }
                // A writer may have replaced the corpus since its manifest was read.
                Err(error) => match Manifest::read(path) {
                    Ok(newer) if newer != manifest => manifest = newer,
                    _ => return Err(error),
                },
            }
        }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        self.0.manifest.games()
    }

    /// The number of half-moves in all games.
    pub fn half_moves(&self) -> u64 {
        self.0.manifest.segments.iter().map(|segment| segment.half_moves).sum()
    }

    /// The number of games that were refused.
    pub fn rejects(&self) -> u64 {
        self.0.manifest.segments.iter().map(|segment| segment.rejects).sum()
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    pub(crate) fn segments(&self) -> &[Arc<Segment>] {
        &self.0.segments
    }

    /// The morsels, in the order of their games.
    pub(crate) fn morsels(&self) -> Vec<Morsel> {
        self.segments().iter().flat_map(Morsel::all_of).collect()
    }

    /// The morsel that holds a game, and the game's index in it.
    pub(crate) fn locate(&self, id: GameId) -> Result<(Morsel, usize)> {
        let after = self.segments().partition_point(|segment| segment.entry().first_game <= id.0);
        let found = self.segments()[..after].last().and_then(|segment| Morsel::holding(segment, id));
        let found = found.and_then(|morsel| morsel.index_of(id).map(|index| (morsel, index)));
        Ok(found.ok_or_else(|| NoSuchGame { id, games: self.games() })?)
    }

    /// Cuts a list of ids into runs whose games fit in memory together. It is nearly always one.
    pub(crate) fn portions<'a>(&self, ids: &'a [GameId]) -> Result<std::slice::Chunks<'a, GameId>> {
        let mut widest = 1;
        for segment in self.segments() {
            let entry = segment.entry();
            if ids
                .iter()
                .any(|id| (entry.first_game..entry.first_game + u64::from(entry.games)).contains(&id.0))
            {
                widest = widest.max(segment.widest_tags()?);
            }
        }
        Ok(ids.chunks(BATCH_BYTES.div_ceil(widest)))
    }

    /// Whole games, in the order asked for.
    pub(crate) fn read_games(&self, ids: &[GameId]) -> Result<Vec<Game>> {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let mut games = Vec::with_capacity(sorted.len());
        while let Some(&next) = sorted.get(games.len()) {
            check_cancelled()?;
            let (morsel, _) = self.locate(next)?;
            let indices: Vec<usize> =
                sorted[games.len()..].iter().map_while(|&id| morsel.index_of(id)).collect();
            games.extend(morsel.games(&indices)?);
        }
        if sorted == ids {
            return Ok(games);
        }
        Ok(ids.iter().map(|id| games[sorted.partition_point(|known| known < id)].clone()).collect())
    }

    pub(crate) fn read_game(&self, id: GameId) -> Result<Game> {
        Ok(self.read_games(&[id])?.swap_remove(0))
    }

    /// The refused games, a row group at a time.
    pub(crate) fn reject_batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        let batches = |segment: Arc<Segment>| -> Batches {
            match segment.rejects.read_all() {
                Ok(reader) => Box::new(reader.map(|batch| Ok(batch?))),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        };
        self.0.segments.clone().into_iter().flat_map(batches)
    }
}
