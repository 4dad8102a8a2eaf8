//! The corpus as it was at one time, with what requests share of it. A request keeps to one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::Corpus;
use crate::language::Query;
use crate::scan::{FoundGames, Scan};
use crate::sql::{Session, SessionOptions};

/// Each takes up to a bit for each game of the corpus.
const SEARCHES_KEPT: usize = 8;

pub struct Snapshot {
    pub corpus: Corpus,
    session: OnceLock<Session>,
    /// By the text of the query, the latest first.
    searches: Mutex<VecDeque<(String, Arc<FoundGames>)>>,
}

impl Snapshot {
    pub fn new(corpus: Corpus) -> Snapshot {
        Snapshot { corpus, session: OnceLock::new(), searches: Mutex::default() }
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
