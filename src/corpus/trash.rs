//! Keeps the files that a writer retires for as long as a reader may need them.
//!
//! A reader opens a segment when it first needs it, and Windows will not delete a mapped file. But a
//! retired Parquet file cannot stay among those that pandas reads from the folder. So it goes to a trash
//! folder. Whoever then finds no reader, be it a writer or the last reader, empties that.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub const FOLDER: &str = ".plyscan-trash";
/// Readers share a lock on this file. Writers make it.
pub const READERS: &str = ".plyscan-readers";

#[derive(Debug)]
pub struct ReaderLock {
    file: Option<File>,
    folder: PathBuf,
}

impl ReaderLock {
    /// Before the manifest is read. `None` if the corpus, or its file system, has no such lock.
    pub fn take(folder: &Path) -> Option<ReaderLock> {
        let file = File::open(folder.join(READERS)).ok()?;
        file.lock_shared().ok()?;
        Some(ReaderLock { file: Some(file), folder: folder.to_owned() })
    }
}

impl Drop for ReaderLock {
    fn drop(&mut self) {
        self.file = None;
        empty(&self.folder);
    }
}

/// Where a file goes. `name` is its path in the corpus.
pub fn place_of(name: &Path, folder: &Path) -> PathBuf {
    folder.join(FOLDER).join(name)
}

/// Takes a file out of the corpus.
pub fn retire(name: &Path, folder: &Path) -> io::Result<()> {
    let (file, place) = (folder.join(name), place_of(name, folder));
    // Never a folder, which is not ours even if it has the name of one of our files.
    if !file.is_file() {
        return Ok(());
    }
    let moved = fs::create_dir_all(place.parent().unwrap_or(folder)).and_then(|()| fs::rename(&file, &place));
    moved.or_else(|_| fs::remove_file(&file))
}

/// Deletes the retired files, unless there is a reader.
pub fn empty(folder: &Path) {
    let trash = folder.join(FOLDER);
    if !trash.exists() {
        return;
    }
    let readers = File::open(folder.join(READERS));
    if !readers.as_ref().is_ok_and(|readers| matches!(readers.try_lock(), Err(fs::TryLockError::WouldBlock)))
    {
        let _ = fs::remove_dir_all(trash);
    }
}
