//! This module runs a [`Plan`] over a corpus. Every search, table and analysis selects its games here.
//!
//! The unit of work is a morsel, which is up to 8,192 consecutive games of a segment. Morsels that the manifest rules
//! out are never opened. Each of the others goes through the header predicates, any [`GameFilter`]s, the indexes and
//! replay, in that order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Game, GameId};
use plyscan_engine::language::Expr;
use rayon::prelude::*;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel, MorselId, whole_games};
use crate::parallel::map_in_order;
use crate::scan::{Plan, ScanMetrics, ScanOptions};

/// The number of morsels by which a thread may run ahead of the reader of the results.
const MORSELS_AHEAD: usize = 2;

static GAMES_SCANNED: AtomicU64 = AtomicU64::new(0);

/// Returns the number of games that all scans of this process have gone through so far, for showing progress.
pub fn games_scanned() -> u64 {
    GAMES_SCANNED.load(Ordering::Relaxed)
}

/// A test of games that is not written in the query language, such as a filter from SQL. It runs after the header
/// predicates and before any moves are read.
pub trait GameFilter: Send + Sync {
    /// Clears the games that fail.
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<()>;

    /// Drops morsels in which the manifest alone shows that every game fails. The default keeps them all.
    fn retain_morsels(&self, _corpus: &Corpus, _morsels: &mut Vec<MorselId>) {}
}

/// A plan and any further filters, bound to one corpus. Clones share the plan and its caches.
#[derive(Clone)]
pub struct Scan {
    corpus: Corpus,
    plan: Arc<Plan>,
    filters: Vec<Arc<dyn GameFilter>>,
}

/// The games of one morsel that a scan lets through.
pub struct Selection {
    pub morsel: Morsel,
    /// A bit for each game of the morsel, which is set if the game is selected.
    pub games: Bits,
    pub metrics: ScanMetrics,
}

impl Scan {
    pub fn with_plan(corpus: &Corpus, plan: Plan) -> Scan {
        Scan { corpus: corpus.clone(), plan: Arc::new(plan), filters: Vec::new() }
    }

    /// Creates a scan of the games for which `expr` holds. `expr` must have one value for a game.
    pub fn new(corpus: &Corpus, expr: Expr) -> Scan {
        Scan::with_plan(corpus, Plan::with_indexes(expr, ScanOptions::default(), &corpus.manifest().indexes))
    }

    pub fn add_filter(&mut self, filter: Arc<dyn GameFilter>) {
        self.filters.push(filter);
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Returns the morsels that may hold a match, in corpus order. It opens no segment.
    pub fn morsels(&self) -> Vec<MorselId> {
        let mut morsels = self.corpus.morsels();
        morsels.retain(|morsel| self.plan.may_match(self.corpus.entry_of(*morsel)));
        for filter in &self.filters {
            filter.retain_morsels(&self.corpus, &mut morsels);
        }
        morsels
    }

    pub fn select(&self, morsel: MorselId) -> Result<Selection> {
        let morsel = self.corpus.morsel(morsel)?;
        self.select_among(Bits::ones(morsel.len()), morsel)
    }

    /// Runs every stage on one morsel, considering only the games that are set in `games`.
    pub fn select_among(&self, mut games: Bits, morsel: Morsel) -> Result<Selection> {
        check_cancelled()?;
        GAMES_SCANNED.fetch_add(morsel.len() as u64, Ordering::Relaxed);
        self.plan.retain_by_headers(&morsel, &mut games)?;
        for filter in &self.filters {
            filter.retain(&morsel, &mut games)?;
        }
        let metrics = self.plan.retain_by_moves(&morsel, &mut games)?;
        Ok(Selection { morsel, games, metrics })
    }

    /// Computes a value from each morsel and merges the values, on rayon's current thread pool.
    pub fn fold<T: Default + Send>(
        &self,
        value: impl Fn(Selection) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let morsels = self.morsels().into_par_iter().with_max_len(4);
        morsels.map(|morsel| value(self.select(morsel)?)).try_reduce(T::default, |a, b| Ok(merge(a, b)))
    }

    /// Returns a value for each morsel, in corpus order. The values are computed in parallel, shortly before they are
    /// asked for.
    pub fn map<T, F>(self, value: F) -> impl Iterator<Item = Result<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: Fn(Selection) -> Result<T> + Send + Sync + 'static,
    {
        map_in_order(self.morsels().into_iter(), MORSELS_AHEAD, move |morsel| value(self.select(morsel)?))
    }

    pub fn count(&self) -> Result<ScanMetrics> {
        self.fold(|selection| Ok(selection.metrics), |a, b| a + b)
    }

    /// Returns whether any game matches. It stops at the first morsel that has one.
    pub fn finds_any(self) -> Result<bool> {
        let mut found = self.map(|selection| Ok(selection.games.any()));
        found.find(|any| !matches!(any, Ok(false))).unwrap_or(Ok(false))
    }

    /// Reads the selected games in full, in corpus order.
    pub fn games(self) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        whole_games(self.map(|Selection { morsel, games, .. }| Ok((morsel, games.iter().collect()))))
    }
}
