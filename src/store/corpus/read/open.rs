//! This module opens a corpus for reading, and caches its open segments.
//!
//! A [`Corpus`] is a snapshot: it keeps the manifest that it first read, whatever writers do later. A small corpus maps
//! all its segments at once. A large one opens them on demand, and holds a [`ReaderLock`] so that no writer deletes
//! their files meanwhile. A union of corpora opens its segments on demand too, but holds no locks, as it may have more members
//! than a process may have open files. A remote corpus keeps few segments open, as their bytes take memory.

#![warn(missing_docs)]

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use foldhash::HashMap;
use plyscan_engine::chess::{FoundSpellings, GameId, NameQuery, People, Sidecar};

use super::members::{self, Found};
use super::union::{self, Member};
use crate::columns::batches_or_error;
use crate::corpus::storage::files::{Folder, Storage};
use crate::corpus::storage::remote_folder::RemoteFolder;
use crate::corpus::storage::trash::ReaderLock;
use crate::corpus::{Manifest, PLIES, Reject, Segment, SegmentEntry};
use crate::remote::Address;
use crate::{CorpusErrorKind, Error, Result};

/// A corpus of at most this many segments opens them all at once, which costs less than starting a search.
const FEW_SEGMENTS: usize = 8;
/// The most segments that are kept open. Each has up to twelve memory maps, and Linux allows a process 65,530.
const OPEN_SEGMENTS: usize = 500;
/// The most games that the open segments of a remote corpus may have.
const OPEN_REMOTE_GAMES: u64 = 1 << 21;
/// The cache of name look-ups is cleared when it holds this many names.
const CACHED_NAMES: usize = 1024;

/// A compiled collection of games, as it was when it was opened. Cloning it is cheap.
///
/// ```
/// # use plyscan_store as plyscan;
/// let folder = tempfile::tempdir()?;
/// let report = plyscan::compile(&["../../data/sample.pgn"], &folder, &Default::default())?;
///
/// let corpus = plyscan::Corpus::open(&folder)?;
/// assert_eq!((corpus.games(), corpus.half_moves()), (report.games, report.half_moves));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Corpus(Arc<OpenCorpus>);

#[derive(Debug)]
struct OpenCorpus {
    storage: Arc<dyn Storage>,
    manifest: Manifest,
    /// The corpora of a union. The list is empty for a single corpus.
    members: Vec<Member>,
    segments: Mutex<OpenSegments>,
    /// A lock for each segment, which is held while that is opened, so that two threads do not both fetch its directory.
    opening: Vec<Mutex<()>>,
    /// Keeps writers from deleting the files of segments that are not open. It is `None` if all segments were opened at
    /// once, or if the corpus has no such lock.
    lock: Option<ReaderLock>,
    /// The spellings that were found for the most recently requested player names.
    spellings: Mutex<HashMap<NameQuery, Arc<FoundSpellings>>>,
    /// The name whose namesakes were last requested, and those people. One request asks for them several times.
    namesakes: Mutex<Option<(NameQuery, Arc<People>)>>,
}

impl OpenCorpus {
    /// Returns a single corpus that has no segment open and holds no lock.
    fn new(storage: Arc<dyn Storage>, manifest: Manifest) -> OpenCorpus {
        let segments = Mutex::new(OpenSegments {
            by_index: vec![None; manifest.segments.len()],
            opened: VecDeque::new(),
        });
        let (members, lock, spellings, namesakes) = Default::default();
        let opening = manifest.segments.iter().map(|_| Mutex::new(())).collect();
        OpenCorpus { storage, manifest, members, segments, opening, lock, spellings, namesakes }
    }
}

#[derive(Debug)]
struct OpenSegments {
    /// One element for each segment of the manifest. It is `None` while that segment is not open.
    by_index: Vec<Option<Arc<Segment>>>,
    /// The indices of the segments that were opened on demand, oldest first.
    opened: VecDeque<usize>,
}

impl Corpus {
    /// Opens the folder that [`compile`](crate::compile::compile()) wrote. A folder of corpora, or a pattern such as
    /// `months/*`, opens them all as one. The path may be a URL that begins with `s3://`, `https://` or `http://`.
    pub fn open(path: impl AsRef<Path>) -> Result<Corpus> {
        let path = path.as_ref();
        if let Some(address) = Address::parse(path)? {
            return Corpus::open_remote(&address);
        } else if let Some(union) = Corpus::open_union(path)? {
            return Ok(union);
        }
        let folder = Arc::new(Folder::new(path));
        loop {
            let lock = folder.lock_for_reading();
            let manifest = Manifest::read_from(&*folder)?;
            let count = manifest.segments.len();
            // Without a reader lock, only mapping a segment protects it from a writer.
            let opens_all = count <= if lock.is_some() { FEW_SEGMENTS } else { OPEN_SEGMENTS };
            let (mut segments, mut failure) = (vec![None; count], None);
            for (segment, entry) in segments.iter_mut().zip(&manifest.segments).filter(|_| opens_all) {
                match Segment::open(&*folder, entry) {
                    Ok(opened) => *segment = Some(Arc::new(opened)),
                    Err(error) => failure = Some(error),
                }
            }
            let lock = if opens_all && failure.is_none() { None } else { lock };
            match failure {
                // A writer has replaced the corpus since its manifest was read.
                Some(_) if Manifest::read_from(&*folder).is_ok_and(|newer| newer != manifest) => continue,
                Some(error) if count == 1 => return Err(error),
                // A damaged segment fails the queries that need it.
                _ => {
                    let segments = Mutex::new(OpenSegments { by_index: segments, opened: VecDeque::new() });
                    return Ok(Corpus(Arc::new(OpenCorpus {
                        segments,
                        lock,
                        ..OpenCorpus::new(folder, manifest)
                    })));
                }
            }
        }
    }

    /// Opens the corpora on disk that a folder or a pattern names together. Returns `None` if it names no such corpora.
    pub(crate) fn open_union(path: &Path) -> Result<Option<Corpus>> {
        Corpus::union_of(Arc::new(Folder::new(path)), members::on_disk(path)?)
    }

    fn union_of(storage: Arc<dyn Storage>, corpora: Vec<Found>) -> Result<Option<Corpus>> {
        if corpora.is_empty() {
            return Ok(None);
        }
        let (manifest, members) = union::combine(storage.path(), corpora)?;
        Ok(Some(Corpus(Arc::new(OpenCorpus { members, ..OpenCorpus::new(storage, manifest) }))))
    }

    fn open_remote(address: &Address) -> Result<Corpus> {
        let path = address.shown();
        if address.has_query() {
            let reason = "the URL of a corpus may have no query; `plyscan compile` takes one in the URL of a file of games";
            return Err(Error::input(path.display(), reason));
        }
        if !address.is_pattern() {
            match Found::read(RemoteFolder::new(address)) {
                Err(Error::Corpus { kind: CorpusErrorKind::NotAtUrl, .. }) if address.is_on_s3() => {}
                found => {
                    return found.map(|Found { storage, manifest }| Corpus::in_storage(storage, manifest));
                }
            }
        }
        match Corpus::union_of(Arc::new(RemoteFolder::new(address)), members::on_s3(address)?)? {
            Some(union) => Ok(union),
            None if address.is_pattern() => Err(Error::input(path.display(), "no corpus has such a name")),
            None => Err(CorpusErrorKind::NotAtUrl.at(path)),
        }
    }

    /// Opens a single remote corpus again, so that all its bytes come from the server. A corpus on disk gives itself.
    pub(crate) fn fetched_anew(self) -> Result<Corpus> {
        let Some(address) = self.0.storage.address() else { return Ok(self) };
        let Found { storage, manifest } = Found::read(RemoteFolder::fetched_anew(address))?;
        Ok(Corpus::in_storage(storage, manifest))
    }

    /// Returns the corpus that a manifest describes. It reads nothing from `storage` until a segment is needed.
    #[doc(hidden)]
    pub fn in_storage(storage: Arc<dyn Storage>, manifest: Manifest) -> Corpus {
        Corpus(Arc::new(OpenCorpus::new(storage, manifest)))
    }

    /// Returns the spellings that a name finds, and calls `find` only if the name is new. Other
    /// threads wait meanwhile, so `find` must not use the thread pool.
    pub(crate) fn cached_spellings(
        &self,
        query: &NameQuery,
        find: impl FnOnce() -> Result<FoundSpellings>,
    ) -> Result<Arc<FoundSpellings>> {
        let mut cache = self.0.spellings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = cache.get(query) {
            return Ok(found.clone());
        }
        if cache.len() >= CACHED_NAMES {
            cache.clear();
        }
        let found = Arc::new(find()?);
        cache.insert(query.clone(), found.clone());
        Ok(found)
    }

    /// Returns the people whom a name concerns, and calls `find` unless the name is the one that was last asked for.
    pub(crate) fn cached_namesakes(
        &self,
        query: &NameQuery,
        find: impl FnOnce() -> Result<People>,
    ) -> Result<Arc<People>> {
        let last = || self.0.namesakes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((last_query, people)) = &*last()
            && last_query == query
        {
            return Ok(people.clone());
        }
        let people = Arc::new(find()?);
        *last() = Some((query.clone(), people.clone()));
        Ok(people)
    }

    /// Returns the path of the corpus's folder, as it was given.
    pub fn path(&self) -> &Path {
        self.0.storage.path()
    }

    /// Returns the number of corpora that are read as one, or `None` if this is a single corpus.
    pub fn union_size(&self) -> Option<usize> {
        Some(self.0.members.len()).filter(|&members| members > 0)
    }

    /// Opens each corpus of a union by itself, as it is now. A single corpus gives itself.
    pub(crate) fn each_member(&self) -> impl Iterator<Item = Result<Corpus>> {
        let members = self.0.members.iter().map(|member| match member.storage.address() {
            Some(address) => Corpus::open_remote(address),
            None => Corpus::open(member.storage.path()),
        });
        members.chain(self.0.members.is_empty().then(|| Ok(self.clone())))
    }

    fn member_with_segment(&self, segment_index: usize) -> Option<&Member> {
        self.0.members[..self.0.members.partition_point(|member| member.first_segment <= segment_index)]
            .last()
    }

    /// Returns the name of the corpus that has a game, and the id that its game 0 has here.
    #[doc(hidden)]
    pub fn origin_of(&self, id: GameId) -> (Cow<'_, str>, GameId) {
        match self.0.members[..self.0.members.partition_point(|member| member.first_id <= id)].last() {
            Some(member) => (Cow::Borrowed(&member.name), member.first_id),
            None => (self.path().file_name().unwrap_or_default().to_string_lossy(), GameId(0)),
        }
    }

    /// Returns the number of games.
    pub fn games(&self) -> u64 {
        self.0.manifest.games()
    }

    /// Returns the number of half-moves in all games.
    pub fn half_moves(&self) -> u64 {
        self.entries().iter().map(|segment| segment.half_moves).sum()
    }

    /// Returns the number of games that were rejected during compilation.
    pub fn rejects(&self) -> u64 {
        self.entries().iter().map(|segment| segment.rejects).sum()
    }

    #[doc(hidden)]
    pub fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    #[doc(hidden)]
    pub fn entries(&self) -> &[SegmentEntry] {
        &self.0.manifest.segments
    }

    /// Returns the segment at this index in the manifest, and opens it if necessary.
    #[doc(hidden)]
    pub fn segment(&self, segment_index: usize) -> Result<Arc<Segment>> {
        let open = || self.0.segments.lock().unwrap_or_else(PoisonError::into_inner);
        let _opening = self.0.opening[segment_index].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(segment) = &open().by_index[segment_index] {
            return Ok(segment.clone());
        }
        let (storage, checksum): (&dyn Storage, _) = match self.member_with_segment(segment_index) {
            Some(member) => (&*member.storage, member.checksum),
            None => (&*self.0.storage, self.0.manifest.checksum),
        };
        let segment = Segment::open(storage, &self.entries()[segment_index])
            .map_err(|error| self.explain(error, storage, checksum))?;
        let mut open = open();
        open.opened.push_back(segment_index);
        while open.opened.len() > 1
            && self.are_too_many(&open.opened)
            && let Some(oldest) = open.opened.pop_front()
        {
            open.by_index[oldest] = None;
        }
        Ok(open.by_index[segment_index].insert(Arc::new(segment)).clone())
    }

    /// Returns whether the segments with these indices are too many to stay open.
    fn are_too_many(&self, indices: &VecDeque<usize>) -> bool {
        let games = || indices.iter().map(|&index| u64::from(self.entries()[index].games)).sum::<u64>();
        indices.len() > OPEN_SEGMENTS || (self.0.storage.address().is_some() && games() > OPEN_REMOTE_GAMES)
    }

    /// Replaces an error from opening a segment with "the corpus has changed" if a writer has replaced the manifest and
    /// no reader lock was held. A missing file is then no sign of damage. `checksum` is that of the manifest which was read.
    fn explain(&self, error: Error, storage: &dyn Storage, checksum: u32) -> Error {
        let is_replaced = || Manifest::read_from(storage).is_ok_and(|now| now.checksum != checksum);
        if matches!(error, Error::Damaged { .. }) && self.0.lock.is_none() && is_replaced() {
            CorpusErrorKind::Changed.at(storage.path())
        } else {
            error
        }
    }

    /// Estimates the largest size in bytes of one game's tags in the segment at this index.
    #[doc(hidden)]
    pub fn widest_tags(&self, segment_index: usize) -> Result<usize> {
        match self.entries()[segment_index].facts {
            Some(facts) => Ok(facts.widest_tags as usize),
            None => self.segment(segment_index)?.widest_tags_in_version_1(),
        }
    }

    /// Returns the length in bytes of the longest player name in the segment at this index.
    #[doc(hidden)]
    pub fn longest_name(&self, segment_index: usize) -> Result<usize> {
        match self.entries()[segment_index].facts {
            Some(facts) => Ok(facts.longest_name as usize),
            None => self.segment(segment_index)?.longest_name(),
        }
    }

    /// Reads the games that were rejected while the segment at this index was compiled, one row group at a time.
    pub(crate) fn rejects_of(
        &self,
        segment_index: usize,
    ) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        let has_rejects = self.entries()[segment_index].rejects > 0;
        let read = || self.segment(segment_index)?.rejects.read_all(Reject::schema());
        has_rejects.then(read).into_iter().flat_map(batches_or_error)
    }

    #[doc(hidden)]
    pub fn reject_batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send + use<> {
        let corpus = self.clone();
        (0..self.entries().len()).flat_map(move |segment_index| corpus.rejects_of(segment_index))
    }

    /// Returns whether this corpus, or any corpus of this union, stores its plies as Parquet.
    #[doc(hidden)]
    pub fn has_plies_files(&self) -> bool {
        self.entries().iter().any(|entry| entry.files.contains_key(PLIES))
    }

    #[doc(hidden)]
    pub fn has_elapsed_times(&self) -> bool {
        self.entries()
            .iter()
            .filter_map(|entry| entry.facts)
            .any(|facts| facts.games_with.has_any(Sidecar::Elapsed))
    }
}
