//! A corpus that is opened again when it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::snapshot::Snapshot;
use crate::Result;
use crate::corpus::{Corpus, MANIFEST_FILE};
use crate::parallel::beside;

pub struct LiveCorpus {
    path: PathBuf,
    latest: Mutex<Opened>,
}

struct Opened {
    /// Taken before the corpus was opened, so that no change is missed.
    stamp: Option<FileStamp>,
    snapshot: Arc<Snapshot>,
}

/// Of the manifest, which every change replaces; or of the file of games, if that stands for the corpus.
#[derive(PartialEq)]
struct FileStamp {
    bytes: u64,
    modified: SystemTime,
}

impl FileStamp {
    fn of(path: &Path) -> Option<FileStamp> {
        let metadata = path.join(MANIFEST_FILE).metadata().or_else(|_| path.metadata()).ok()?;
        Some(FileStamp { bytes: metadata.len(), modified: metadata.modified().ok()? })
    }
}

impl LiveCorpus {
    /// `open` opens it the first time.
    pub fn new(path: &Path, open: impl FnOnce() -> Result<Corpus>) -> Result<LiveCorpus> {
        let first = Opened { stamp: FileStamp::of(path), snapshot: Arc::new(Snapshot::new(open()?)) };
        Ok(LiveCorpus { path: path.to_owned(), latest: Mutex::new(first) })
    }

    /// Without its folder.
    pub fn name(&self) -> String {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn now(&self) -> Result<Arc<Snapshot>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = FileStamp::of(&self.path);
        if stamp != latest.stamp {
            // On a thread that is not cancelled with the request, or a long file would never be compiled.
            let (corpus, ()) = beside(|| Corpus::open_or_compile(&self.path), || ())?;
            *latest = Opened { stamp, snapshot: Arc::new(Snapshot::new(corpus?)) };
        }
        Ok(latest.snapshot.clone())
    }
}
