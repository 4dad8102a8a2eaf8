//! This module keeps the server's corpus up to date, by opening it again when it has changed.
//!
//! The files that a change retires are deleted only at a moment when the corpus has no reader. So the old
//! snapshot is always dropped before the new one is opened, and is not kept until the next request either.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use plyscan_store::compile::source_stamp;
use plyscan_store::corpus::{Corpus, MANIFEST_FILE, member_folders};
use plyscan_store::parallel::beside;
use plyscan_store::{urls, wildcards};

use super::snapshot::Snapshot;
use crate::Result;

/// A remote corpus is examined for changes at most this often.
const REMOTE_CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// The request that starts such a check waits this long for it, and then goes on with the corpus that is open.
const REMOTE_CHECK_WAIT: Duration = Duration::from_secs(1);

pub struct LiveCorpus {
    path: PathBuf,
    snapshots: Mutex<Snapshots>,
}

struct Snapshots {
    /// The snapshot that new requests get, or `None` if the next request must open the corpus.
    latest: Option<Arc<Snapshot>>,
    /// The stamp of the corpus. It is taken before `latest` is opened, so that no change is missed.
    stamp: Option<String>,
    stamped_at: Instant,
    /// The stamp that is being taken of a remote corpus.
    coming_stamp: Option<Receiver<Option<String>>>,
    /// The snapshots that requests were still using when the corpus changed.
    outdated: Vec<Weak<Snapshot>>,
}

/// Returns the stamp of the manifest, which every change replaces, of all the manifests of a union, or of the file of games
/// if `path` names one. Returns `None` if a file cannot be examined.
fn stamp_of(path: &Path) -> Option<String> {
    if urls::is_url(path) {
        let (corpus, ()) = beside(|| Corpus::open(path), || ()).ok()?;
        return Some(corpus.ok()?.manifest().checksum.to_string());
    }
    let of_corpus = |folder: &Path| source_stamp(&folder.join(MANIFEST_FILE));
    match &member_folders(path).ok()?[..] {
        [] => of_corpus(path).or_else(|_| source_stamp(path)).ok(),
        members => members.iter().map(|member| of_corpus(member).ok()).collect(),
    }
}

impl Snapshots {
    /// Returns the stamp of a remote corpus if a check of it has just succeeded. The check has a thread of its own, so that
    /// a server which fails or is silent holds up no request that the cache can answer.
    fn new_remote_stamp(&mut self, url: &Path) -> Option<String> {
        let mut wait = Duration::ZERO;
        if self.coming_stamp.is_none() && self.stamped_at.elapsed() >= REMOTE_CHECK_INTERVAL {
            let ((sender, receiver), url) = (mpsc::channel(), url.to_owned());
            std::thread::Builder::new().spawn(move || sender.send(stamp_of(&url))).ok()?;
            (self.coming_stamp, wait) = (Some(receiver), REMOTE_CHECK_WAIT);
        }
        let stamp = match self.coming_stamp.as_ref()?.recv_timeout(wait) {
            Err(RecvTimeoutError::Timeout) => return None,
            ended => ended.ok().flatten(),
        };
        (self.coming_stamp, self.stamped_at) = (None, Instant::now());
        stamp
    }
}

impl LiveCorpus {
    /// Opens the corpus at `path` by calling `open`, which is used only this first time.
    pub fn new(path: &Path, open: impl FnOnce() -> Result<Corpus>) -> Result<LiveCorpus> {
        let stamp = stamp_of(path);
        let latest = Some(Arc::new(Snapshot::new(open()?, stamp.as_deref())));
        let snapshots = Mutex::new(Snapshots {
            latest,
            stamp,
            stamped_at: Instant::now(),
            coming_stamp: None,
            outdated: Vec::new(),
        });
        Ok(LiveCorpus { path: path.to_owned(), snapshots })
    }

    /// Returns the file name of the corpus, without its parent folders. A pattern or a URL is returned whole.
    pub fn name(&self) -> String {
        if wildcards::is_pattern(&self.path) || urls::is_url(&self.path) {
            return self.path.display().to_string();
        }
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns the current snapshot, and first opens the corpus if it has changed or was closed.
    pub fn now(&self) -> Result<Arc<Snapshot>> {
        let mut snapshots = self.current_snapshots();
        if let Some(latest) = &snapshots.latest {
            return Ok(latest.clone());
        }
        // This runs on a thread that is not cancelled with the request. Otherwise a long file would never be
        // compiled.
        let (corpus, ()) = beside(|| Corpus::open_or_compile(&self.path), || ())?;
        let snapshot = Snapshot::new(corpus?, snapshots.stamp.as_deref());
        Ok(snapshots.latest.insert(Arc::new(snapshot)).clone())
    }

    /// Closes the corpus if that lets retired files be deleted. The next request opens it again.
    pub fn release_retired_files(&self) {
        if urls::is_url(&self.path) {
            return;
        }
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

    /// Locks the snapshots, and drops the latest one if the corpus has changed.
    fn current_snapshots(&self) -> MutexGuard<'_, Snapshots> {
        let mut snapshots = self.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = if urls::is_url(&self.path) {
            snapshots.new_remote_stamp(&self.path).or_else(|| snapshots.stamp.clone())
        } else {
            stamp_of(&self.path)
        };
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

#[cfg(test)]
mod tests {
    use plyscan_store::testing::compile_text;

    use super::*;
    use crate::{CompileOptions, Mode};

    #[test]
    fn a_version_belongs_to_one_state_of_the_corpus() {
        let (folder, corpus) = compile_text("1. e4 *", &CompileOptions::default());
        let (path, games) = (corpus.path(), [folder.path().join("games.pgn")]);
        let mut options = CompileOptions::default();
        options.mode = Mode::Append;
        let live = LiveCorpus::new(path, || Corpus::open(path)).unwrap();
        let first = live.now().unwrap();
        assert_eq!(live.now().unwrap().version, first.version);

        // This server finds the same stamp, but the corpus changes before it is opened.
        let overtaken = LiveCorpus::new(path, || {
            crate::compile(&games, path, &options)?;
            Corpus::open(path)
        });
        let overtaken = overtaken.unwrap().snapshots.into_inner().unwrap().latest.unwrap();
        for later in [overtaken, live.now().unwrap()] {
            assert_eq!((first.corpus.games(), later.corpus.games()), (1, 2));
            assert_ne!(later.version, first.version);
        }
    }
}
