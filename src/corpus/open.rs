//! An open corpus.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use shakmaty::Color;

use super::trash::ReaderLock;
use super::{
    Coverage, MORSEL_GAMES, Manifest, Morsel, MorselId, NoSuchGame, Reject, Segment, SegmentEntry,
    whole_games,
};
use crate::background::check_cancelled;
use crate::chess::{Game, GameId, HeaderField, Sidecar};
use crate::columns::batches_or_error;
use crate::{Error, Result};

/// So few segments are opened at once, which costs less than it takes to start a search.
const FEW_SEGMENTS: usize = 8;
/// More are not kept open: each has up to twelve maps, and Linux allows a process 65,530.
const OPEN_SEGMENTS: usize = 500;

/// A compiled collection of games, as it was when it was opened. Cloning it is cheap.
///
/// The crate's front page has an example.
#[derive(Clone, Debug)]
pub struct Corpus(Arc<OpenCorpus>);

#[derive(Debug)]
struct OpenCorpus {
    path: PathBuf,
    /// Still right when the process has moved to another folder.
    absolute_path: PathBuf,
    manifest: Manifest,
    segments: Mutex<OpenSegments>,
    /// Keeps the files of the segments that are not open.
    lock: Option<ReaderLock>,
}

#[derive(Debug)]
struct OpenSegments {
    by_place: Vec<Option<Arc<Segment>>>,
    /// The places of those that are open, the oldest first.
    opened: VecDeque<usize>,
}

impl Corpus {
    /// Opens the folder that [`compile`](crate::compile()) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Corpus> {
        let path = path.as_ref();
        let absolute_path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        loop {
            let lock = ReaderLock::take(&absolute_path);
            let manifest = Manifest::read(path)?;
            let count = manifest.segments.len();
            // Without a lock, as in a corpus of version 1, only its maps keep a segment from a writer.
            let opens_all = count <= if lock.is_some() { FEW_SEGMENTS } else { OPEN_SEGMENTS };
            let mut segments = OpenSegments { by_place: vec![None; count], opened: VecDeque::new() };
            let mut failure = None;
            for (place, entry) in manifest.segments.iter().enumerate().filter(|_| opens_all) {
                match Segment::open(path, entry) {
                    Ok(segment) => segments.by_place[place] = Some(Arc::new(segment)),
                    Err(error) => failure = Some(error),
                }
            }
            let lock = if opens_all && failure.is_none() { None } else { lock };
            match failure {
                // A writer has replaced the corpus since its manifest was read.
                Some(_) if Manifest::read(path).is_ok_and(|newer| newer != manifest) => continue,
                Some(error) if count == 1 => return Err(error),
                // A damaged segment fails the queries that need it.
                _ => {}
            }
            let (path, segments) = (path.to_owned(), Mutex::new(segments));
            return Ok(Corpus(Arc::new(OpenCorpus { path, absolute_path, manifest, segments, lock })));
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
        self.entries().iter().map(|segment| segment.half_moves).sum()
    }

    /// The number of games that were refused.
    pub fn rejects(&self) -> u64 {
        self.entries().iter().map(|segment| segment.rejects).sum()
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    pub(crate) fn entries(&self) -> &[SegmentEntry] {
        &self.0.manifest.segments
    }

    pub(crate) fn entry_of(&self, morsel: MorselId) -> &SegmentEntry {
        &self.entries()[morsel.segment as usize]
    }

    /// By its place among the entries. It is opened if it is not open.
    pub(crate) fn segment(&self, place: usize) -> Result<Arc<Segment>> {
        let open = || self.0.segments.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(segment) = &open().by_place[place] {
            return Ok(segment.clone());
        }
        let segment = Segment::open(&self.0.absolute_path, &self.entries()[place])
            .map_err(|error| self.explain(error))?;
        let mut open = open();
        if open.opened.len() == OPEN_SEGMENTS
            && let Some(oldest) = open.opened.pop_front()
        {
            open.by_place[oldest] = None;
        }
        open.opened.push_back(place);
        Ok(open.by_place[place].insert(Arc::new(segment)).clone())
    }

    /// A file that is gone is no damage if the corpus has been replaced.
    fn explain(&self, error: Error) -> Error {
        let is_replaced = || Manifest::read(&self.0.absolute_path).is_ok_and(|now| now != self.0.manifest);
        if self.0.lock.is_none() && is_replaced() { super::Unusable::Changed.at(self.path()) } else { error }
    }

    /// In the order of their games.
    pub(crate) fn morsels(&self) -> Vec<MorselId> {
        (0..self.entries().len()).flat_map(|place| self.morsels_of(place)).collect()
    }

    pub(crate) fn morsels_of(&self, place: usize) -> impl Iterator<Item = MorselId> + use<> {
        let firsts = (0..self.entries()[place].games).step_by(MORSEL_GAMES);
        firsts.map(move |first| MorselId { segment: place as u32, first })
    }

    pub(crate) fn morsel(&self, id: MorselId) -> Result<Morsel> {
        Ok(Morsel::holding(self.segment(id.segment as usize)?, id.first as usize))
    }

    /// A range that holds the morsel's ids, by the manifest alone.
    pub(crate) fn ids_of(&self, morsel: MorselId) -> RangeInclusive<u64> {
        let entry = self.entry_of(morsel);
        let games_after = u64::from(entry.games - morsel.first).saturating_sub(MORSEL_GAMES as u64);
        entry.first_game + u64::from(morsel.first)..=entry.end_game - games_after - 1
    }

    fn place_holding(&self, id: GameId) -> Option<usize> {
        let place = self.entries().partition_point(|entry| entry.end_game <= id.0);
        self.entries().get(place).is_some_and(|entry| entry.first_game <= id.0).then_some(place)
    }

    /// The morsel that holds a game.
    pub(crate) fn locate(&self, id: GameId) -> Result<Option<Morsel>> {
        let Some(place) = self.place_holding(id) else { return Ok(None) };
        let segment = self.segment(place)?;
        Ok(segment.index_of(id).map(|game| Morsel::holding(segment, game)))
    }

    /// About the most bytes that the tags of a game of the segment take.
    pub(crate) fn widest_tags(&self, place: usize) -> Result<usize> {
        match self.entries()[place].facts {
            Some(facts) => Ok(facts.widest_tags as usize),
            None => self.segment(place)?.games.widest_rows(),
        }
    }

    /// Of the segment's players, in bytes.
    pub(crate) fn longest_name(&self, place: usize) -> Result<usize> {
        match self.entries()[place].facts {
            Some(facts) => Ok(facts.longest_name as usize),
            None => self.segment(place)?.longest_name(),
        }
    }

    /// For ids that rise: each morsel that holds some, with their indices in it. It ends at an id that no game has.
    pub(crate) fn by_morsel(&self, mut ids: &[GameId]) -> impl Iterator<Item = Result<(Morsel, Vec<usize>)>> {
        std::iter::from_fn(move || {
            let rest = std::mem::take(&mut ids);
            Some(self.require(*rest.first()?).map(|morsel| {
                let indices: Vec<usize> = rest.iter().map_while(|&id| morsel.index_of(id)).collect();
                ids = &rest[indices.len()..];
                (morsel, indices)
            }))
        })
    }

    fn require(&self, id: GameId) -> Result<Morsel> {
        let next_game = self.manifest().next_game;
        let missing =
            if id.0 < next_game { NoSuchGame::Removed(id) } else { NoSuchGame::Past { id, next_game } };
        Ok(self.locate(id)?.ok_or(missing)?)
    }

    /// Whole games, in the order asked for.
    pub(crate) fn read_games(&self, ids: &[GameId]) -> Result<Vec<Game>> {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let mut games = Vec::with_capacity(sorted.len());
        for place in self.by_morsel(&sorted) {
            check_cancelled()?;
            let (morsel, indices) = place?;
            games.extend(morsel.games(&indices)?);
        }
        if sorted == ids {
            return Ok(games);
        }
        Ok(ids.iter().map(|id| games[sorted.partition_point(|known| known < id)].clone()).collect())
    }

    /// All games of the segments at these places, in order.
    pub(crate) fn games_of(
        &self,
        places: Range<usize>,
    ) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        let (corpus, morsels) =
            (self.clone(), places.flat_map(|place| self.morsels_of(place)).collect::<Vec<_>>());
        whole_games(morsels.into_iter().map(move |morsel| {
            let morsel = corpus.morsel(morsel)?;
            let all = (0..morsel.len()).collect();
            Ok((morsel, all))
        }))
    }

    pub(crate) fn all_games(&self) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        self.games_of(0..self.entries().len())
    }

    pub(crate) fn read_game(&self, id: GameId) -> Result<Game> {
        Ok(self.read_games(&[id])?.swap_remove(0))
    }

    /// The games that were refused while a segment was compiled, a row group at a time.
    pub(crate) fn rejects_of(
        &self,
        place: usize,
    ) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        let has_rejects = self.entries()[place].rejects > 0;
        let read = || {
            batches_or_error(
                self.segment(place).and_then(|segment| segment.rejects.read_all(Reject::schema())),
            )
        };
        has_rejects.then(read).into_iter().flatten()
    }

    pub(crate) fn reject_batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        let corpus = self.clone();
        (0..self.entries().len()).flat_map(move |place| corpus.rejects_of(place))
    }

    pub(crate) fn has_elapsed_times(&self) -> bool {
        self.entries().iter().filter_map(|entry| entry.facts).any(|facts| facts.games_with.elapsed > 0)
    }

    pub(crate) fn coverage(&self) -> Result<Coverage> {
        let mut all = Coverage::default();
        for (place, entry) in self.entries().iter().enumerate() {
            match entry.facts {
                Some(facts) => all += facts.games_with,
                None => {
                    for morsel in self.morsels_of(place) {
                        all += coverage_in_version_1(&self.morsel(morsel)?)?;
                    }
                }
            }
        }
        Ok(all)
    }
}

fn coverage_in_version_1(morsel: &Morsel) -> Result<Coverage> {
    let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
    let (white, black, date) = (white?, black?, morsel.values(HeaderField::Date)?);
    let count = |has: &dyn Fn(usize) -> bool| (0..morsel.len()).filter(|&index| has(index)).count() as u64;
    Ok(Coverage {
        clocks: morsel.may_have(Sidecar::Clocks)?.len() as u64,
        evaluations: morsel.may_have(Sidecar::Evals)?.len() as u64,
        annotations: 0,
        elapsed: 0,
        ratings: count(&|index| white(index).is_some() && black(index).is_some()),
        dates: count(&|index| date(index).is_some()),
    })
}
