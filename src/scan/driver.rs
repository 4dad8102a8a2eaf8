//! Runs a plan over a corpus. Every search, table and analysis selects its games here.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Plan, ScanMetrics, ScanOptions};
use crate::Result;
use crate::background::check_cancelled;
use crate::chess::{Game, GameId};
use crate::corpus::{Corpus, Morsel, MorselId, whole_games};
use crate::kernel::Bits;
use crate::language::Expr;
use crate::parallel::map_in_order;

/// How many morsels a thread may be ahead of whoever reads the results.
const MORSELS_AHEAD: usize = 2;

/// A test of games from outside the language. It runs after the header predicates and before any
/// moves are read.
pub trait GameFilter: Send + Sync {
    /// Clears the games that fail.
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<()>;

    /// May drop the morsels in which, by the manifest alone, every game fails.
    fn retain_morsels(&self, _corpus: &Corpus, _morsels: &mut Vec<MorselId>) {}
}

#[derive(Clone)]
pub struct Scan {
    corpus: Corpus,
    plan: Arc<Plan>,
    filters: Vec<Arc<dyn GameFilter>>,
}

/// The games of one morsel that a scan lets through.
pub struct Selection {
    pub morsel: Morsel,
    pub games: Bits,
    pub metrics: ScanMetrics,
}

impl Scan {
    pub fn new(corpus: &Corpus, plan: Plan) -> Scan {
        Scan { corpus: corpus.clone(), plan: Arc::new(plan), filters: Vec::new() }
    }

    /// Of the games for which `expr`, which has one value for a game, holds.
    pub fn of_games(corpus: &Corpus, expr: Expr) -> Scan {
        Scan::new(corpus, Plan::new(expr, ScanOptions::default()))
    }

    /// Of the games with these ids, which rise.
    pub fn of_ids(corpus: &Corpus, ids: Vec<GameId>) -> Scan {
        struct Listed(Vec<GameId>);

        impl GameFilter for Listed {
            fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<()> {
                games.retain(|index| self.0.binary_search(&morsel.id(index)).is_ok());
                Ok(())
            }
        }

        Scan { filters: vec![Arc::new(Listed(ids))], ..Scan::of_games(corpus, Expr::Constant(true)) }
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

    /// Those that may hold a match, in order. No segment is opened to tell.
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

    pub fn select_among(&self, mut games: Bits, morsel: Morsel) -> Result<Selection> {
        check_cancelled()?;
        self.plan.retain_by_headers(&morsel, &mut games)?;
        for filter in &self.filters {
            filter.retain(&morsel, &mut games)?;
        }
        let metrics = self.plan.retain_by_moves(&morsel, &mut games)?;
        Ok(Selection { morsel, games, metrics })
    }

    /// Merges a value from each morsel, on rayon's current thread pool.
    pub fn fold<T: Default + Send>(
        &self,
        value: impl Fn(Selection) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let morsels = self.morsels().into_par_iter().with_max_len(4);
        morsels.map(|morsel| value(self.select(morsel)?)).try_reduce(T::default, |a, b| Ok(merge(a, b)))
    }

    /// A value from each morsel, in the order of the corpus, computed shortly before it is asked for.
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

    /// Stops at the first morsel that has a game.
    pub fn finds_any(self) -> Result<bool> {
        let mut found = self.map(|selection| Ok(selection.games.any()));
        found.find(|any| !matches!(any, Ok(false))).unwrap_or(Ok(false))
    }

    /// The whole games, in order.
    pub fn games(self) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        whole_games(self.map(|Selection { morsel, games, .. }| Ok((morsel, games.iter().collect()))))
    }
}
