//! A corpus that is opened again when it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, MANIFEST_FILE};
use crate::parallel::beside;
use crate::sql::{Session, SessionOptions};

pub struct LiveCorpus {
    path: PathBuf,
    latest: Mutex<Arc<Snapshot>>,
}

/// The corpus as it was at one time. A request keeps to one.
pub struct Snapshot {
    pub corpus: Corpus,
    /// Taken before the corpus was opened, so that no change is missed.
    stamp: Option<FileStamp>,
    session: OnceLock<Session>,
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
        let first = Snapshot { stamp: FileStamp::of(path), corpus: open()?, session: OnceLock::new() };
        Ok(LiveCorpus { path: path.to_owned(), latest: Mutex::new(Arc::new(first)) })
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
            *latest = Arc::new(Snapshot { corpus: corpus?, stamp, session: OnceLock::new() });
        }
        Ok(latest.clone())
    }
}

impl Snapshot {
    /// No statement can change it, so all requests share it, and with it one limit of memory.
    pub fn session(&self, options: &SessionOptions) -> Result<&Session> {
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let mut session = Session::confined(&self.corpus, options)?;
        session.interrupt_with(Arc::new(check_cancelled));
        Ok(self.session.get_or_init(|| session))
    }
}
