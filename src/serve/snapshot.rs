//! The corpus as it was at one time, with what requests share of it. A request keeps to one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::sql_process::SqlProcess;
use crate::Result;
use crate::corpus::Corpus;
use crate::language::Query;
use crate::scan::{FoundGames, Scan};

/// Each takes up to a bit for each game of the corpus.
const SEARCHES_KEPT: usize = 8;

pub struct Snapshot {
    /// They are readers of the corpus too. As the first field, they are dropped before it, so that it can
    /// delete retired files.
    idle_sql_processes: Mutex<Vec<SqlProcess>>,
    pub corpus: Corpus,
    /// By the text of the query, the latest first.
    searches: Mutex<VecDeque<(String, Arc<FoundGames>)>>,
}

impl Snapshot {
    pub fn new(corpus: Corpus) -> Snapshot {
        Snapshot { corpus, idle_sql_processes: Mutex::default(), searches: Mutex::default() }
    }

    /// A search is counted, listed, turned, sorted and saved, and only the first of those has to run it.
    pub fn found(&self, query: &Query) -> Result<Arc<FoundGames>> {
        let searches = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, found)) = searches().iter().find(|(text, _)| text == query.text()) {
            return Ok(found.clone());
        }
        let found = Arc::new(FoundGames::of(&Scan::of_games(&self.corpus, query.of_games()))?);
        let mut searches = searches();
        searches.push_front((query.text().to_owned(), found.clone()));
        searches.truncate(SEARCHES_KEPT);
        Ok(found)
    }

    /// An idle process that has this corpus open, and this limit.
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
