//! Changes a corpus all at once, or not at all.
//!
//! New files are written in a staging folder. To commit, a journal there lists every file that is
//! about to be moved in or retired; then they are moved, and the manifest is replaced. Tidying up
//! is the same after success, failure or a kill: remove what the journal lists and the manifest
//! does not. So nothing else is ever deleted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::lock::{self, WhenLocked, lock};
use super::manifest::{self, Manifest, Part, SegmentEntry};
use super::protected::refuse_inside_corpus;
use super::segment_writer::SegmentWriter;
use super::{EncodedGroup, Unusable, trash};
use crate::chess::GameId;
use crate::{Error, Result, fault};

const STAGING: &str = ".plyscan-staging";
const JOURNAL: &str = "journal";
const FOLDERS: [&str; 4] = ["scan", "games", "plies", "rejects"];

/// What to do if the folder is not empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Refuse.
    #[default]
    Create,
    /// Add to the corpus in it. The games that are there keep their ids.
    Append,
    /// Replace the corpus in it, and leave any other files alone.
    Overwrite,
}

impl Mode {
    pub(crate) fn of_flags(append: bool, overwrite: bool) -> Mode {
        match (append, overwrite) {
            (true, _) => Mode::Append,
            (_, true) => Mode::Overwrite,
            _ => Mode::Create,
        }
    }
}

pub struct Transaction {
    folder: PathBuf,
    made_folder: bool,
    /// The manifest to be, without the segment that is being written.
    manifest: Manifest,
    kept_segments: usize,
    retired: Vec<SegmentEntry>,
    next_number: u32,
    writer: Option<SegmentWriter>,
    lock: Option<Handle>,
}

impl Transaction {
    pub fn begin(folder: &Path, mode: Mode, lean: bool, when_locked: WhenLocked) -> Result<Transaction> {
        refuse_inside_corpus(folder)?;
        let made_folder = !folder.exists();
        if folder.is_file() {
            return Err(Unusable::File.at(folder));
        } else if !made_folder && !folder.join(lock::FILE_NAME).exists() {
            // Before the lock is made, so that a refusal leaves no trace.
            check_mode(folder, mode)?;
        }
        let lock = lock(folder, when_locked)?;
        let present = match Manifest::read(folder) {
            // What a journal lists is among the files that are found.
            Err(Error::Damaged { .. }) if mode == Mode::Overwrite => {
                remove_staging(folder)?;
                Some(Manifest::of_files_in(folder)?)
            }
            present => {
                tidy(folder)?;
                check_mode(folder, mode)?;
                if Manifest::exists_in(folder) {
                    Some(present?)
                } else if mode == Mode::Overwrite {
                    Some(Manifest::of_files_in(folder)?)
                } else {
                    None
                }
            }
        };
        let numbers = present
            .iter()
            .flat_map(|manifest| &manifest.segments)
            .map(|segment| segment.number.saturating_add(1));
        let next_number = numbers.max().unwrap_or(0);
        let (manifest, retired) = match present {
            Some(present) if mode != Mode::Append => (Manifest::new(lean), present.segments),
            Some(present) if lean && !present.lean => {
                return Err(Unusable::NotLean.at(folder));
            }
            Some(present) => (present, Vec::new()),
            None => (Manifest::new(lean), Vec::new()),
        };
        let kept_segments = manifest.segments.len();
        let transaction = Transaction {
            folder: folder.to_owned(),
            made_folder,
            manifest,
            kept_segments,
            retired,
            next_number,
            writer: None,
            lock: Some(lock),
        };
        for path in FOLDERS.map(|name| transaction.staging().join(name)) {
            fs::create_dir_all(&path).map_err(Error::at(&path))?;
        }
        Ok(transaction)
    }

    pub fn is_lean(&self) -> bool {
        self.manifest.lean
    }

    /// The id of the first game that is not yet in a finished segment.
    pub fn next_game(&self) -> GameId {
        GameId(self.manifest.games())
    }

    pub(super) fn staging(&self) -> PathBuf {
        self.folder.join(STAGING)
    }

    /// A number that no file in the folder has, be it ours or not.
    pub(super) fn take_number(&mut self) -> u32 {
        let taken = |number| {
            Part::ALL.iter().any(|part| self.folder.join(part.path(number)).symlink_metadata().is_ok())
        };
        let number = (self.next_number..u32::MAX).find(|&number| !taken(number)).unwrap_or(u32::MAX);
        self.next_number = number.saturating_add(1);
        number
    }

    /// Adds a segment whose files are in the staging folder.
    pub(super) fn add_segment(&mut self, entry: SegmentEntry) {
        self.manifest.segments.push(entry);
    }

    pub fn append(&mut self, group: EncodedGroup) -> Result<()> {
        fault::point("append").map_err(Error::at(&self.folder))?;
        if let Some(full) = self.writer.take_if(|writer| !writer.has_room_for(&group)) {
            self.add_segment(full.finish()?);
        }
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => self.new_writer()?,
        };
        self.writer.insert(writer).append(group)
    }

    fn new_writer(&mut self) -> Result<SegmentWriter> {
        SegmentWriter::create(&self.staging(), self.take_number(), self.next_game(), self.is_lean())
    }

    /// `source` marks a cached corpus with the state of its PGN file.
    pub fn commit(mut self, source: Option<String>) -> Result<()> {
        // Even an empty corpus has Parquet files, which tell other tools its columns.
        if self.writer.is_none() && self.manifest.segments.is_empty() {
            self.writer = Some(self.new_writer()?);
        }
        if let Some(last) = self.writer.take() {
            self.add_segment(last.finish()?);
        }
        self.manifest.source = source;
        let (staging, added) = (self.staging(), &self.manifest.segments[self.kept_segments..]);
        write_json(&staging, JOURNAL, &staging, &added.iter().chain(&self.retired).collect::<Vec<_>>())?;
        for path in added.iter().flat_map(SegmentEntry::paths) {
            let target = self.folder.join(&path);
            let parent = target.parent().unwrap_or(&self.folder);
            fault::point("move")
                .and_then(|()| fs::create_dir_all(parent))
                .and_then(|()| fs::rename(staging.join(&path), &target))
                .map_err(Error::at(&target))?;
        }
        for name in FOLDERS.iter() {
            sync_folder(&self.folder.join(name));
        }
        write_json(&self.folder, manifest::FILE_NAME, &staging, &self.manifest.clone().sealed())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.writer = None;
        // What cannot be tidied now is left to the next writer.
        if tidy(&self.folder).is_ok() && !Manifest::exists_in(&self.folder) {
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
        entry.is_ok_and(|entry| entry.file_name() == lock::FILE_NAME || entry.file_name() == trash::FOLDER)
    });
    match (Manifest::exists_in(folder), mode) {
        (true, Mode::Create) => Err(Unusable::Occupied.at(folder)),
        (false, Mode::Create | Mode::Append) if !is_empty => Err(Unusable::NotEmpty.at(folder)),
        _ => Ok(()),
    }
}

fn tidy(folder: &Path) -> Result<()> {
    if let Ok(journal) = fs::read(folder.join(STAGING).join(JOURNAL)) {
        let listed: Vec<SegmentEntry> = serde_json::from_slice(&journal).unwrap_or_default();
        let live = if Manifest::exists_in(folder) { Manifest::read(folder)?.segments } else { Vec::new() };
        let dead = listed.iter().filter(|entry| live.iter().all(|live| live.number != entry.number));
        for path in dead.flat_map(SegmentEntry::paths).map(|path| folder.join(path)) {
            gone(fault::point("retire").and_then(|()| trash::remove(&path, folder)))
                .map_err(Error::at(&path))?;
        }
        // Only an empty folder goes.
        for name in FOLDERS {
            let _ = fs::remove_dir(folder.join(name));
        }
    }
    trash::empty(folder);
    remove_staging(folder)
}

fn remove_staging(folder: &Path) -> Result<()> {
    let staging = folder.join(STAGING);
    gone(fault::point("clear").and_then(|()| fs::remove_dir_all(&staging))).map_err(Error::at(&staging))
}

/// What was not there counts as removed.
fn gone(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Replaces a file atomically and durably.
fn write_json(folder: &Path, name: &str, staging: &Path, value: &impl serde::Serialize) -> Result<()> {
    let (draft, path) = (staging.join("draft"), folder.join(name));
    let write = || -> io::Result<()> {
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.write_all(b"\n")?;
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
