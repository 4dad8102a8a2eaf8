//! This module holds one version of the corpus, with the cached searches and idle SQL processes that requests share.
//!
//! A request uses one snapshot from start to end. The caches belong to the snapshot, so they are dropped with it when
//! the corpus changes, and never give a stale result.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use plyscan_store::corpus::Corpus;
use plyscan_store::scan::FoundGames;

use super::sql_process::SqlProcess;
use crate::{Result, SearchRequest};

/// The number of searches that are cached. Each takes up to one bit for each game of the corpus.
const SEARCHES_KEPT: usize = 8;

pub struct Snapshot {
    /// The SQL processes that wait for a statement. They are readers of the corpus too, so this field must come first:
    /// they are then dropped before `corpus`, which can then delete retired files.
    idle_sql_processes: Mutex<Vec<SqlProcess>>,
    pub corpus: Corpus,
    /// A text that differs for each state of the corpus.
    pub version: String,
    /// The games of recent searches, each with the text of its query, the newest first.
    searches: Mutex<VecDeque<(String, Arc<FoundGames>)>>,
}

impl Snapshot {
    /// Wraps a corpus that had this `stamp` just before it was opened. The corpus may have changed in between, so the
    /// version also covers the manifest that was read.
    pub fn new(corpus: Corpus, stamp: Option<&str>) -> Snapshot {
        let state = format!("{} {}", stamp.unwrap_or_default(), corpus.manifest().checksum);
        let version = format!("{:016x}", twox_hash::XxHash3_64::oneshot(state.as_bytes()));
        Snapshot { corpus, version, idle_sql_processes: Mutex::default(), searches: Mutex::default() }
    }

    /// Returns the games that a search finds, from the cache if possible. The page counts, lists, pages, sorts and
    /// downloads a search in separate requests, and only the first has to run it.
    pub fn found(&self, search: &SearchRequest) -> Result<Arc<FoundGames>> {
        let query = &search.query;
        let searches = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, found)) = searches().iter().find(|(text, _)| text == query.text()) {
            return Ok(found.clone());
        }
        let found = Arc::new(FoundGames::collect(&search.scan(&self.corpus))?);
        let mut searches = searches();
        searches.push_front((query.text().to_owned(), found.clone()));
        searches.truncate(SEARCHES_KEPT);
        Ok(found)
    }

    /// Takes an idle process that has this corpus open with this memory limit, if there is one.
    pub fn take_sql_process(&self, memory_limit: usize) -> Option<SqlProcess> {
        let mut idle = self.idle_sql_processes.lock().unwrap_or_else(PoisonError::into_inner);
        idle.retain_mut(SqlProcess::is_running);
        let position = idle.iter().position(|process| process.memory_limit == memory_limit)?;
        Some(idle.swap_remove(position))
    }

    pub fn keep_sql_process(&self, process: SqlProcess) {
        self.idle_sql_processes.lock().unwrap_or_else(PoisonError::into_inner).push(process);
    }
}
