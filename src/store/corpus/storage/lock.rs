//! This module lets only one process at a time change a corpus.
//!
//! A writer holds an exclusive lock on a file in the corpus folder. The operating system releases the lock when the
//! process dies, so a killed writer never leaves the corpus locked.

use std::fs::{File, TryLockError};
use std::path::Path;

use same_file::Handle;

use super::if_found;
use crate::corpus::CorpusErrorKind;
use crate::{Error, Result};

pub const FILE_NAME: &str = ".plyscan-lock";

/// What to do if another writer holds the lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenLocked {
    Refuse,
    Wait,
}

/// The right to change a corpus. It is given up when this is dropped.
pub struct WriterLock(Handle);

impl Drop for WriterLock {
    /// Closing the file is not enough: a child process that another thread is starting has a copy of it for a moment.
    fn drop(&mut self) {
        let _ = self.0.as_file().unlock();
    }
}

/// Takes the writer's lock, and creates the folder if it does not exist.
pub fn lock(folder: &Path, when_locked: WhenLocked) -> Result<WriterLock> {
    let path = folder.join(FILE_NAME);
    loop {
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
        // Windows cannot lock a file that is open only for appending.
        let file = File::options().create(true).truncate(false).read(true).write(true).open(&path);
        if let Some(handle) = lock_file(file.map_err(Error::at(&path))?, folder, when_locked)? {
            return Ok(WriterLock(handle));
        }
    }
}

/// Locks an open file, and returns `None` if it is no longer the folder's lock file. That can happen because a writer
/// that gives up on a new corpus removes its lock file, and a third writer may have created and locked another under
/// the same name.
fn lock_file(file: File, folder: &Path, when_locked: WhenLocked) -> Result<Option<Handle>> {
    let path = folder.join(FILE_NAME);
    match file.try_lock() {
        Err(TryLockError::WouldBlock) if when_locked == WhenLocked::Wait => {
            file.lock().map_err(Error::at(&path))?
        }
        Err(TryLockError::WouldBlock) => return Err(CorpusErrorKind::Locked.at(folder)),
        Err(TryLockError::Error(error)) => return Err(Error::at(&path)(error)),
        Ok(()) => {}
    }
    let locked = Handle::from_file(file).map_err(Error::at(&path))?;
    let current = if_found(Handle::from_path(&path)).map_err(Error::at(&path))?;
    Ok((current.as_ref() == Some(&locked)).then_some(locked))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_lock_on_a_file_that_was_replaced_is_no_lock() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, path) = (folder.path(), folder.path().join(FILE_NAME));
        let opened_early = File::create(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        let _writer = lock(folder, WhenLocked::Refuse).unwrap();
        assert!(lock_file(opened_early, folder, WhenLocked::Refuse).unwrap().is_none());
        assert!(lock(folder, WhenLocked::Refuse).is_err());
    }
}
