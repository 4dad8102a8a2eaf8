//! A corpus that is opened again when it has changed.
//!
//! The files that a change retires are deleted only at a moment when the corpus has no reader. So the old
//! snapshot is always dropped before the new one is opened, and is not kept until the next request either.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::snapshot::Snapshot;
use crate::Result;
use crate::compile::file_stamp;
use crate::corpus::{Corpus, MANIFEST_FILE};
use crate::parallel::beside;

pub struct LiveCorpus {
    path: PathBuf,
    snapshots: Mutex<Snapshots>,
}

struct Snapshots {
    latest: Option<Arc<Snapshot>>,
    /// Taken before the latest was opened, so that no change is missed.
    stamp: Option<String>,
    /// Those that requests still used when a newer one was opened.
    outdated: Vec<Weak<Snapshot>>,
}

/// The stamp of the manifest, which every change replaces; or of the file of games, if that stands for the corpus.
fn stamp_of(path: &Path) -> Option<String> {
    let file = path.join(MANIFEST_FILE).canonicalize().or_else(|_| path.canonicalize()).ok()?;
    Some(file_stamp(&file, &file.metadata().ok()?))
}

impl LiveCorpus {
    /// `open` opens it the first time.
    pub fn new(path: &Path, open: impl FnOnce() -> Result<Corpus>) -> Result<LiveCorpus> {
        let stamp = stamp_of(path);
        let latest = Some(Arc::new(Snapshot::new(open()?)));
        let snapshots = Mutex::new(Snapshots { latest, stamp, outdated: Vec::new() });
        Ok(LiveCorpus { path: path.to_owned(), snapshots })
    }

    /// Without its folder.
    pub fn name(&self) -> String {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Gives a text that changes whenever the corpus does.
    pub fn version(&self) -> String {
        let stamp = self.current_snapshots().stamp.clone().unwrap_or_default();
        format!("{:016x}", twox_hash::XxHash3_64::oneshot(stamp.as_bytes()))
    }

    pub fn now(&self) -> Result<Arc<Snapshot>> {
        let mut snapshots = self.current_snapshots();
        if let Some(latest) = &snapshots.latest {
            return Ok(latest.clone());
        }
        // On a thread that is not cancelled with the request, or a long file would never be compiled.
        let (corpus, ()) = beside(|| Corpus::open_or_compile(&self.path), || ())?;
        Ok(snapshots.latest.insert(Arc::new(Snapshot::new(corpus?))).clone())
    }

    /// Closes the corpus if that lets retired files be deleted. The next request opens it again.
    pub fn release_retired_files(&self) {
        let mut snapshots = self.current_snapshots();
        let Snapshots { latest, outdated, .. } = &mut *snapshots;
        // When the last user of an outdated snapshot left, the latest one was a reader, so nothing was deleted.
        let is_in_use = latest.as_ref().is_some_and(|latest| Arc::strong_count(latest) > 1)
            || outdated.iter().any(|snapshot| snapshot.strong_count() > 0);
        if !outdated.is_empty() && !is_in_use {
            outdated.clear();
            *latest = None;
        }
    }

    /// Drops the latest snapshot if the corpus has changed.
    fn current_snapshots(&self) -> MutexGuard<'_, Snapshots> {
        let mut snapshots = self.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = stamp_of(&self.path);
        if stamp != snapshots.stamp {
            snapshots.stamp = stamp;
            if let Some(old) = snapshots.latest.take()
                && Arc::strong_count(&old) > 1
            {
                snapshots.outdated.push(Arc::downgrade(&old));
            }
        }
        snapshots
    }
}
