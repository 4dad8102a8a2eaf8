//! This module changes a corpus all at once, or not at all.
//!
//! New files are written in a staging folder. To commit, a journal there lists every file that is about to be moved in
//! or retired; then the new files are moved in, and the manifest is replaced. Clean-up is the same after success,
//! failure or a kill: it removes what the journal lists and the manifest does not. So no other file is ever deleted.

#![warn(missing_docs)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::RecordBatch;
use foldhash::HashSet;
use plyscan_engine::chess::{ColumnName, Game, GameId, Renames};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;

use super::attached::ChunkSpool;
use super::copy::{CopyChanges, copy};
use super::segment_file::SegmentFile;
use super::segment_writer::SegmentWriter;
use crate::background::{begin_commit, check_cancelled};
use crate::columns::UserColumn;
use crate::corpus::format::attached::is_carried_by_games;
use crate::corpus::format::conditions::ConditionIndex;
use crate::corpus::format::manifest::{
    ATTACHMENT, Attachment, FOLDERS, FORMAT_VERSION, Manifest, SegmentEntry, file_kinds, file_path,
};
use crate::corpus::read::members::refuse_union;
use crate::corpus::storage::files::{Folder, MANIFEST_FILE};
use crate::corpus::storage::lock::{WhenLocked, WriterLock, lock};
use crate::corpus::storage::protected::{refuse_inside_corpus, refuse_url};
use crate::corpus::storage::{if_found, lock, trash};
use crate::corpus::{Corpus, CorpusErrorKind, EncodedGroup, Group, Grouper, Indexer, Reject, Segment};
use crate::parallel::map_in_order;
use crate::{Error, Result, fault};

const STAGING: &str = ".plyscan-staging";
const JOURNAL: &str = "journal";

#[derive(Debug, thiserror::Error)]
#[error(
    "these games have the attachment {0:?}, which this plyscan cannot carry over when it writes them again"
)]
struct WouldLoseAttachment(String);

impl Invalid for WouldLoseAttachment {}

/// What to do if the folder is not empty.
///
/// ```
/// # use plyscan_store as plyscan;
/// use plyscan::{CompileOptions, Corpus, Mode};
///
/// let (folder, inputs) = (tempfile::tempdir()?, ["../../data/sample.pgn"]);
/// let report = plyscan::compile(&inputs, &folder, &CompileOptions::default())?;
/// let mut options = CompileOptions::default();
/// options.mode = Mode::Append;
/// plyscan::compile(&inputs, &folder, &options)?;
/// assert_eq!(Corpus::open(&folder)?.games(), 2 * report.games);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Fails if the folder is not empty.
    #[default]
    Create,
    /// Adds to the corpus in the folder. The games that are there keep their ids.
    Append,
    /// Replaces the corpus in the folder, and leaves any other files alone.
    Overwrite,
}

impl Mode {
    #[doc(hidden)]
    pub fn from_flags(append: bool, overwrite: bool) -> Mode {
        match (append, overwrite) {
            (true, _) => Mode::Append,
            (_, true) => Mode::Overwrite,
            _ => Mode::Create,
        }
    }
}

/// A change in progress, which holds the writer's lock. Dropping it without a commit leaves the corpus as it was.
pub struct Transaction {
    folder: PathBuf,
    made_folder: bool,
    /// The manifest that will be committed. It does not yet list the segment that is being written.
    manifest: Manifest,
    /// The segments that the corpus had at the start. The commit retires those of their files that
    /// `manifest` does not list.
    present: Vec<SegmentEntry>,
    writer: Option<SegmentWriter>,
    lock: Option<WriterLock>,
}

impl Transaction {
    /// Takes the writer's lock of a folder, checks that the folder suits `mode`, and creates the staging folder.
    pub fn begin(folder: &Path, mode: Mode, lean: bool, when_locked: WhenLocked) -> Result<Transaction> {
        refuse_url(folder)?;
        refuse_inside_corpus(folder)?;
        refuse_union(folder)?;
        let made_folder = !folder.exists();
        if folder.is_file() {
            return Err(CorpusErrorKind::File.at(folder));
        } else if !made_folder && !folder.join(lock::FILE_NAME).exists() {
            // The mode is checked before the lock file is created, so that a refusal leaves no trace.
            check_mode(folder, mode)?;
        }
        let lock = lock(folder, when_locked)?;
        let present = present_manifest(folder, mode, lean)?;
        if mode == Mode::Append && lean && !present.lean {
            return Err(CorpusErrorKind::NotLean.at(folder));
        }
        let manifest = match mode {
            Mode::Append => Manifest { format_version: FORMAT_VERSION, ..present.clone() },
            Mode::Create | Mode::Overwrite => {
                Manifest { next_segment: present.next_segment, ..Manifest::new(lean) }
            }
        };
        let (folder, present) = (folder.to_owned(), present.segments);
        let transaction =
            Transaction { folder, made_folder, manifest, present, writer: None, lock: Some(lock) };
        transaction.create_staging()?;
        Ok(transaction)
    }

    fn create_staging(&self) -> Result<()> {
        let paths = FOLDERS.map(|name| self.staging().join(name));
        paths.iter().try_for_each(|path| fs::create_dir_all(path).map_err(Error::at(path)))
    }

    /// Begins a transaction on an existing corpus with an empty list of segments. The caller then keeps, rewrites or
    /// drops each segment, in order. Also returns the corpus as it is under the lock.
    pub fn amend(folder: &Path) -> Result<(Transaction, Corpus)> {
        if folder.is_file() {
            return Err(CorpusErrorKind::File.at(folder));
        }
        refuse_url(folder)?;
        refuse_union(folder)?;
        Manifest::read(folder)?;
        let mut transaction = Transaction::begin(folder, Mode::Append, false, WhenLocked::Refuse)?;
        transaction.manifest.segments.clear();
        Ok((transaction, Corpus::open(folder)?))
    }

    /// Returns the next free id. The corpus has never used it or any higher id.
    pub fn next_game(&self) -> GameId {
        GameId(self.manifest.next_game)
    }

    /// Returns the folder of the corpus.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the renames that the corpus remembers.
    pub fn renames(&self) -> &Renames {
        &self.manifest.renames
    }

    /// Replaces the renames that the corpus will remember after the commit.
    pub fn set_renames(&mut self, renames: Renames) {
        self.manifest.renames = renames;
    }

    /// Returns the indexes on conditions that the corpus will have after the commit.
    pub fn indexes(&self) -> &[ConditionIndex] {
        &self.manifest.indexes
    }

    /// Replaces the list of indexes. The caller must also give each segment their attachments.
    pub fn set_indexes(&mut self, indexes: Vec<ConditionIndex>) {
        self.manifest.indexes = indexes;
    }

    /// Returns the user's columns that the corpus will have after the commit.
    pub fn columns(&self) -> &[UserColumn] {
        &self.manifest.columns
    }

    /// Lists a column. One that is listed already stays whole only if this one is.
    pub fn add_column(&mut self, column: UserColumn) {
        self.manifest.add_column(column);
    }

    /// Takes a column off the list. The caller must also take its attachment from each segment.
    pub fn remove_column(&mut self, name: ColumnName) {
        self.manifest.columns.retain(|column| column.name != name);
    }

    /// Returns the corpus as it would be if it were committed now, and empties the list of segments, as
    /// [`Transaction::amend`] does.
    pub fn list_segments_again(&mut self) -> Corpus {
        let folder = Arc::new(Folder::with_fallback(&self.folder, STAGING));
        let corpus = Corpus::in_storage(folder, self.manifest.clone());
        self.manifest.segments.clear();
        corpus
    }

    /// Returns the folder for new and temporary files. It is removed when the transaction ends.
    pub fn staging(&self) -> PathBuf {
        self.folder.join(STAGING)
    }

    /// Allocates the number of a new segment or attachment. It skips a number if any file has one of its names, even a
    /// file that plyscan did not write.
    fn take_number(&mut self) -> u32 {
        let taken = |number| {
            file_kinds().any(|kind| self.folder.join(file_path(kind, number)).symlink_metadata().is_ok())
        };
        let number =
            (self.manifest.next_segment..u32::MAX).find(|&number| !taken(number)).unwrap_or(u32::MAX);
        self.manifest.next_segment = number.saturating_add(1);
        number
    }

    /// Adds a segment to the new manifest. Its files must be in the corpus or in the staging folder.
    pub fn keep(&mut self, entry: SegmentEntry) {
        self.manifest.next_game = self.manifest.next_game.max(entry.end_game);
        self.manifest.segments.push(entry);
    }

    /// Writes a file with the parts that `write` supplies, and lists it in `entry` as the attachment with this name. The
    /// caller must then [keep](Transaction::keep) the entry.
    ///
    /// The commit retires each attachment that its segment's entry no longer lists, such as an earlier one of this name.
    pub fn attach(
        &mut self,
        entry: &mut SegmentEntry,
        name: &str,
        write: impl FnOnce(&mut SegmentFile) -> Result<()>,
    ) -> Result<()> {
        let generation = self.take_number();
        let mut file = SegmentFile::create(&self.staging(), ATTACHMENT, generation)?;
        fault::point("attach").map_err(Error::at(&self.folder))?;
        write(&mut file)?;
        let (len, checksum) = file.write_directory()?;
        entry.attachments.insert(name.to_owned(), Attachment { generation, len, checksum });
        Ok(())
    }

    /// Does what [`attach`](Transaction::attach) does for an analysis or a column. Without any chunk, the entry no longer
    /// lists the attachment.
    pub fn attach_chunks(&mut self, entry: &mut SegmentEntry, name: &str, chunks: ChunkSpool) -> Result<()> {
        entry.attachments.remove(name);
        if chunks.is_empty() { Ok(()) } else { self.attach(entry, name, |file| chunks.write_to(file)) }
    }

    /// Adds a copy of a segment that [can be copied](SegmentEntry::can_be_copied), with its attachments.
    pub fn copy(&mut self, segment: &Segment, changes: CopyChanges) -> Result<()> {
        let (number, old) = (self.take_number(), segment.entry());
        fault::point("copy").map_err(Error::at(&self.folder))?;
        check_cancelled()?;
        let first_game = if changes.renumber { self.manifest.next_game } else { old.first_game };
        let end_game = first_game + (old.end_game - old.first_game);
        let rejects = if changes.keep_rejects { old.rejects } else { 0 };
        let entry = SegmentEntry { number, first_game, end_game, rejects, ..old.clone() };
        let mut entry = copy(segment, &self.staging(), entry, self.manifest.lean)?;
        for (name, stored) in &segment.attachments {
            self.attach(&mut entry, name, |file| {
                stored
                    .parts
                    .iter()
                    .try_for_each(|(name, part)| file.put_part(name, part.bytes.all()?, part.required))
            })?;
        }
        self.keep(entry);
        Ok(())
    }

    /// Writes games that come from the segments `originals`, and then the rejects. The ids must ascend, and follow those
    /// of the segments that are listed so far.
    ///
    /// A [`Game`] carries its analysis and its values of the user's columns, and an index is computed again before the
    /// commit. Any other attachment would be lost, so this fails if one of the originals has one.
    pub fn rewrite<'a>(
        &mut self,
        originals: impl IntoIterator<Item = &'a SegmentEntry>,
        indexer: Arc<dyn Indexer>,
        mut games: impl Iterator<Item = Result<(GameId, Game)>>,
        mut rejects: impl Iterator<Item = Result<RecordBatch>>,
    ) -> Result<()> {
        let mut attached = originals.into_iter().flat_map(|entry| entry.attachments.keys());
        if let Some(name) = attached.find(|name| !ConditionIndex::owns(name) && !is_carried_by_games(name)) {
            return Err(WouldLoseAttachment(name.clone()).into());
        }
        let mut groups = Grouper::default();
        self.write(indexer, || {
            while !groups.has_full_group() {
                if let Some((id, mut game)) = games.next().transpose()? {
                    // An earlier release stored no trees, and a merge of duplicates changes the annotations.
                    pgn::build_tree(&mut game);
                    groups.add_game(id, game);
                } else if let Some(batch) = rejects.next() {
                    Reject::read(&batch?).into_iter().for_each(|reject| groups.add_reject(reject));
                } else {
                    break;
                }
            }
            Ok(groups.next_group())
        })
    }

    /// Writes groups as one new segment, or as several if they do not fit. The thread pool encodes later groups
    /// meanwhile.
    pub fn write(
        &mut self,
        indexer: Arc<dyn Indexer>,
        mut next_group: impl FnMut() -> Result<Option<Group>>,
    ) -> Result<()> {
        // A failure ends the iteration at once, because reading on could mean waiting on a pipe.
        let mut failure = None;
        let groups = std::iter::from_fn(|| {
            check_cancelled().and_then(|()| next_group()).unwrap_or_else(|error| {
                failure = Some(error);
                None
            })
        });
        let lean = self.manifest.lean;
        for encoded in map_in_order(groups, 1, move |group| group.encode(lean, &*indexer)) {
            self.append(encoded?)?;
        }
        failure.map_or_else(|| self.end_segment(), Err)
    }

    fn append(&mut self, group: EncodedGroup) -> Result<()> {
        fault::point("append").map_err(Error::at(&self.folder))?;
        if self.writer.as_ref().is_some_and(|writer| !writer.can_append(&group)) {
            self.end_segment()?;
        }
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => self.new_writer()?,
        };
        self.writer.insert(writer).append(group)
    }

    fn new_writer(&mut self) -> Result<SegmentWriter> {
        let first = GameId(self.manifest.segments.last().map_or(0, |last| last.end_game));
        SegmentWriter::create(&self.staging(), self.take_number(), first, self.manifest.lean)
    }

    fn end_segment(&mut self) -> Result<()> {
        if let Some(mut writer) = self.writer.take() {
            let (attached, mut entry) = (std::mem::take(&mut writer.attached), writer.finish()?);
            attached
                .into_iter()
                .try_for_each(|(name, chunks)| self.attach_chunks(&mut entry, &name, chunks))?;
            self.keep(entry);
        }
        Ok(())
    }

    /// Moves the new files into the corpus and replaces its manifest. For a cached corpus, `source` records the state
    /// of the PGN file that it was compiled from.
    pub fn commit(mut self, source: Option<String>) -> Result<()> {
        // Even an empty corpus has Parquet files, which tell other tools its columns.
        if self.manifest.segments.is_empty() {
            self.writer = Some(self.new_writer()?);
            self.end_segment()?;
        }
        // A cached corpus is only the first step of other work, which Ctrl-C must still be able to stop.
        if source.is_some() {
            check_cancelled()?;
        } else {
            begin_commit()?;
        }
        self.manifest.source = source;
        self.publish()
    }

    /// Commits what has been done so far, and keeps the lock for more. The work can still be cancelled afterwards.
    pub fn commit_and_go_on(&mut self) -> Result<()> {
        self.manifest.source = None;
        self.publish()?;
        self.present = self.manifest.segments.clone();
        clean_up(&self.folder)?;
        self.create_staging()
    }

    fn publish(&self) -> Result<()> {
        let (staging, added) = (self.staging(), missing_from(&self.present, &self.manifest.segments));
        let retired = missing_from(&self.manifest.segments, &self.present);
        write_json(&staging, JOURNAL, &staging, serde_json::to_vec(&[&added[..], &retired].concat()))?;
        for path in added.iter().flat_map(SegmentEntry::paths) {
            let target = self.folder.join(&path);
            let parent = target.parent().unwrap_or(&self.folder);
            fault::point("move")
                .and_then(|()| fs::create_dir_all(parent))
                .and_then(|()| fs::rename(staging.join(&path), &target))
                .map_err(Error::at(&target))?;
        }
        for name in FOLDERS {
            sync_folder(&self.folder.join(name));
        }
        let readers = self.folder.join(trash::READERS);
        if !readers.try_exists().map_err(Error::at(&readers))? {
            File::create(&readers).map_err(Error::at(&readers))?;
        }
        write_json(&self.folder, MANIFEST_FILE, &staging, self.manifest.text())
    }
}

/// Returns entries that list only those files of `segments` which `others` lacks. A segment that both have can differ
/// only in its attachments.
fn missing_from(others: &[SegmentEntry], segments: &[SegmentEntry]) -> Vec<SegmentEntry> {
    let numbers: HashSet<u32> = others.iter().map(|entry| entry.number).collect();
    let attached = others.iter().flat_map(|entry| entry.attachments.values());
    let generations: HashSet<u32> = attached.map(|attachment| attachment.generation).collect();
    let mut missing = segments.to_vec();
    for entry in &mut missing {
        if numbers.contains(&entry.number) {
            entry.files.clear();
        }
        entry.attachments.retain(|_, attachment| !generations.contains(&attachment.generation));
    }
    missing.retain(|entry| !entry.files.is_empty() || !entry.attachments.is_empty());
    missing
}

/// Cleans up after any earlier writer, checks the mode, and returns the folder's current manifest. The caller must hold
/// the writer's lock.
fn present_manifest(folder: &Path, mode: Mode, lean: bool) -> Result<Manifest> {
    let present = Manifest::read(folder);
    if mode == Mode::Overwrite && matches!(present, Err(Error::Damaged { .. })) {
        // The journal is not needed, as the files that it lists are found by searching the folder.
        remove_staging(folder)?;
        return Manifest::from_files_in(folder);
    }
    clean_up(folder)?;
    check_mode(folder, mode)?;
    if has_manifest(folder)? {
        present
    } else if mode == Mode::Overwrite {
        Manifest::from_files_in(folder)
    } else {
        Ok(Manifest::new(lean))
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.writer = None;
        // Whatever cannot be cleaned up now is left to the next writer.
        if clean_up(&self.folder).is_ok() && matches!(has_manifest(&self.folder), Ok(false)) {
            let _ = fs::remove_file(self.folder.join(trash::READERS));
            let _ = fs::remove_file(self.folder.join(lock::FILE_NAME));
            // On Windows the file can stay in the folder until it is closed.
            self.lock = None;
            if self.made_folder {
                let _ = fs::remove_dir(&self.folder);
            }
        }
    }
}

fn check_mode(folder: &Path, mode: Mode) -> Result<()> {
    let mut entries = fs::read_dir(folder).map_err(Error::at(folder))?;
    let is_empty = entries.all(|entry| {
        entry.is_ok_and(|entry| {
            [lock::FILE_NAME, trash::FOLDER, trash::READERS].iter().any(|ours| entry.file_name() == *ours)
        })
    });
    match (has_manifest(folder)?, mode) {
        (true, Mode::Create) => Err(CorpusErrorKind::Occupied.at(folder)),
        (false, Mode::Create | Mode::Append) if !is_empty => Err(CorpusErrorKind::NotEmpty.at(folder)),
        _ => Ok(()),
    }
}

/// Retires the files that the journal lists and the manifest does not. It then empties the trash if there is no reader,
/// and removes the staging folder.
fn clean_up(folder: &Path) -> Result<()> {
    let path = folder.join(STAGING).join(JOURNAL);
    if let Some(journal) = if_found(fs::read(&path)).map_err(Error::at(&path))? {
        let listed: Vec<SegmentEntry> = serde_json::from_slice(&journal).unwrap_or_default();
        let live = if has_manifest(folder)? { Manifest::read(folder)?.segments } else { Vec::new() };
        for name in missing_from(&live, &listed).iter().flat_map(SegmentEntry::paths) {
            let retired = fault::point("retire").and_then(|()| trash::retire(&name, folder));
            retired.map_err(Error::at(&folder.join(name)))?;
        }
        // This removes a folder only if it is empty.
        for name in FOLDERS {
            let _ = fs::remove_dir(folder.join(name));
        }
    }
    trash::empty(folder);
    remove_staging(folder)
}

fn remove_staging(folder: &Path) -> Result<()> {
    let staging = folder.join(STAGING);
    let removal = fault::point("clear").and_then(|()| fs::remove_dir_all(&staging));
    if_found(removal).map(drop).map_err(Error::at(&staging))
}

/// Returns whether the folder has a manifest. A failed check is an error, because the answer decides whether files are
/// deleted.
fn has_manifest(folder: &Path) -> Result<bool> {
    let path = folder.join(MANIFEST_FILE);
    path.try_exists().map_err(Error::at(&path))
}

/// Replaces a file atomically and durably.
fn write_json(folder: &Path, name: &str, staging: &Path, json: serde_json::Result<Vec<u8>>) -> Result<()> {
    let (draft, path) = (staging.join("draft"), folder.join(name));
    let write = || -> io::Result<()> {
        let mut file = File::create(&draft)?;
        file.write_all(&json?)?;
        file.sync_all()?;
        drop(file);
        fault::point(name)?;
        fs::rename(&draft, &path)
    };
    write().map_err(Error::at(&path))?;
    sync_folder(folder);
    Ok(())
}

/// Makes renames durable, on the systems that can open a folder.
fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
