//! This module keeps the files that a writer retires for as long as a reader may need them.
//!
//! A reader opens a segment when it first needs it, and Windows will not delete a mapped file. But a retired Parquet
//! file cannot stay among the files that pandas reads from the folder, so it is moved to a trash folder. A writer or
//! the last reader empties the trash when it finds that no reader holds the lock.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::if_found;

pub const FOLDER: &str = ".plyscan-trash";
/// The file on which readers hold a shared lock. Writers create it.
pub const READERS: &str = ".plyscan-readers";

/// A shared lock that keeps the trash from being emptied. Dropping the last one empties the trash.
#[derive(Debug)]
pub struct ReaderLock {
    file: Option<File>,
    folder: PathBuf,
}

impl ReaderLock {
    /// Takes the lock, which must happen before the manifest is read. Returns `None` if the corpus, or its file system,
    /// has no such lock.
    pub fn take(folder: &Path) -> Option<ReaderLock> {
        let file = File::open(folder.join(READERS)).ok()?;
        while let Err(error) = file.lock_shared() {
            if error.kind() != io::ErrorKind::Interrupted {
                return None;
            }
        }
        Some(ReaderLock { file: Some(file), folder: folder.to_owned() })
    }
}

impl Drop for ReaderLock {
    fn drop(&mut self) {
        self.file = None;
        empty(&self.folder);
    }
}

/// Returns the path that a retired file has in the trash. `name` is its path relative to the corpus.
fn path_in_trash(name: &Path, folder: &Path) -> PathBuf {
    folder.join(FOLDER).join(name)
}

/// Moves a file from the corpus to the trash. If that fails and there is no reader, the file is deleted instead.
pub fn retire(name: &Path, folder: &Path) -> io::Result<()> {
    let (file, target) = (folder.join(name), path_in_trash(name, folder));
    // A folder is never retired: plyscan did not make it, even if it has the name of a corpus file.
    if !if_found(file.metadata())?.is_some_and(|found| found.is_file()) {
        return Ok(());
    }
    let moved =
        fs::create_dir_all(target.parent().unwrap_or(folder)).and_then(|()| fs::rename(&file, &target));
    // A full disk may have no space for the trash folder.
    moved.or_else(|error| without_readers(folder, || fs::remove_file(&file)).unwrap_or(Err(error)))
}

/// Deletes the retired files, unless there may be a reader.
pub fn empty(folder: &Path) {
    let trash = folder.join(FOLDER);
    if trash.exists() {
        without_readers(folder, || fs::remove_dir_all(trash));
    }
}

/// Calls `delete` only if it is certain that the corpus has no reader, and keeps new readers waiting meanwhile.
fn without_readers<T>(folder: &Path, delete: impl FnOnce() -> T) -> Option<T> {
    let path = folder.join(READERS);
    // NFS gives an exclusive lock only on a file that is open for writing. Elsewhere, reading is enough, which helps if
    // the file is another user's.
    let opened = File::options().read(true).write(true).open(&path).or_else(|_| File::open(&path));
    let readers = if_found(opened).ok()?;
    if let Some(readers) = &readers {
        readers.try_lock().ok()?;
    }
    Some(delete())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn corpus_with_trash() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("segment"), "moves").unwrap();
        retire(Path::new("segment"), folder.path()).unwrap();
        let retired = path_in_trash(Path::new("segment"), folder.path());
        (folder, retired)
    }

    #[test]
    fn the_last_reader_empties_the_trash() {
        let (folder, retired) = corpus_with_trash();
        File::create(folder.path().join(READERS)).unwrap();
        let reader = ReaderLock::take(folder.path()).unwrap();
        empty(folder.path());
        assert!(retired.exists());
        drop(reader);
        assert!(!retired.exists());
    }

    #[test]
    fn a_failure_to_ask_for_readers_keeps_the_trash() {
        let (folder, retired) = corpus_with_trash();
        // A link to itself cannot be opened.
        std::os::unix::fs::symlink(READERS, folder.path().join(READERS)).unwrap();
        empty(folder.path());
        assert!(retired.exists());
    }
}
