//! This module defines [`Matches`], the public result of a search: the games that match, each with the ply that shows
//! why.
//!
//! `Matches` is both a builder and an iterator. Its methods only record settings, and nothing is scanned until the
//! first batch is asked for. [`RowBatches`] then does the work.

#![warn(missing_docs)]

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Query, Ranking};

use super::ListedColumn;
use super::row_batches::RowBatches;
use super::row_selector::{RowOptions, RowSample, RowSelector};
use super::witness::ShownBy;
use crate::Result;
use crate::columns::{Batches, batches_or_error};
use crate::corpus::Corpus;
use crate::scan::{Order, Scan, SearchTerms};

#[derive(Debug, thiserror::Error)]
#[error("a search needs at least one column")]
struct NoColumns;

impl Invalid for NoColumns {}

/// The matching games as Arrow batches, in the order of their ids. They are found as they are asked for.
///
/// The columns are `game_id`, `white`, `black`, `white_elo`, `black_elo`, `result`, `eco`, `year`
/// and `ply_count`; then `ply`, `san` and `fen` of the first ply that matched, or NULL where no
/// single ply did, as with `Never` or a header predicate. A search of variations has `line` before `ply`.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text("1. f3 e5 2. g4 Qh4# 0-1", &Default::default());
/// let mut matches = corpus.search(&plyscan::Query::parse("checkmate")?).with_columns(&["white", "san"])?;
/// assert_eq!(matches.next().unwrap()?.num_rows(), 1);
/// # Ok::<(), plyscan::Error>(())
/// ```
pub struct Matches {
    scan: Scan,
    /// The condition that holds at the plies which show why a game matches, or `None` if no single ply does.
    witness: Option<ShownBy>,
    /// The query that the games match, or `None` if no query chose them.
    query: Option<Query>,
    options: RowOptions,
    /// The columns to list, or `None` for the default columns.
    columns: Option<Vec<ListedColumn>>,
    /// The number of rows that are still wanted.
    limit: usize,
    /// The memory limit in bytes, or `None` for the default limit.
    memory_limit: Option<usize>,
    /// The running search. It starts when the first batch is asked for, as the limit is known by then. The mutex only
    /// keeps the type `Sync`.
    batches: Mutex<Option<Batches>>,
}

impl Matches {
    /// Lists the games of `scan`, which are those that match `query`.
    #[doc(hidden)]
    pub fn new(scan: Scan, query: &Query) -> Matches {
        Matches { query: Some(query.clone()), ..Matches::showing(scan, ShownBy::from_query(query)) }
    }

    /// Lists the games of `scan`, each at the first ply at which `witness` holds.
    #[doc(hidden)]
    pub fn showing(scan: Scan, witness: Option<ShownBy>) -> Matches {
        Matches {
            scan,
            witness,
            query: None,
            options: RowOptions::default(),
            columns: None,
            limit: usize::MAX,
            memory_limit: None,
            batches: Mutex::default(),
        }
    }

    /// Returns a copy of this search that starts again from the first row.
    pub(super) fn again(&self) -> Matches {
        let (options, columns) = (self.options.clone(), self.columns.clone());
        Matches {
            options,
            columns,
            query: self.query.clone(),
            limit: self.limit,
            memory_limit: self.memory_limit,
            ..Matches::showing(self.scan.clone(), self.witness.clone())
        }
    }

    #[doc(hidden)]
    pub fn corpus(&self) -> &Corpus {
        self.scan.corpus()
    }

    /// Gives what a worksheet needs to know of the search.
    pub(super) fn terms(&self) -> SearchTerms {
        let RowOptions { order, every_ply, .. } = &self.options;
        SearchTerms { query: self.query.clone(), ranking: order.ranking.clone(), every_ply: *every_ply }
    }

    /// Returns the schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        ListedColumn::schema(&self.listed())
    }

    fn listed(&self) -> Vec<ListedColumn> {
        let of_order = match &self.options.order {
            Order { target: Some(target), .. } if target.either_colour => {
                vec![ListedColumn::Distance, ListedColumn::Reversed(**target)]
            }
            Order { target: Some(_), .. } => vec![ListedColumn::Distance],
            Order { ranking: Some(_), .. } => vec![ListedColumn::SortValue],
            _ => Vec::new(),
        };
        let has_lines = matches!(self.witness, Some(ShownBy::AnyLine(_)))
            || self.query.as_ref().is_some_and(Query::searches_variations);
        let usual = || ListedColumn::usual(has_lines).into_iter().chain(of_order).collect();
        let mut columns: Vec<ListedColumn> = self.columns.clone().unwrap_or_else(usual);
        if self.options.order.ranking.as_ref().is_some_and(Ranking::is_real) {
            let sort_values = columns.iter_mut().filter(|column| **column == ListedColumn::SortValue);
            sort_values.for_each(|column| *column = ListedColumn::RealSortValue);
        }
        columns
    }

    /// Lists these columns instead of the default ones. A name is a column of `games`, a column of `nodes` (taken at
    /// the ply that matched), `fen` or `sort_value`.
    pub fn with_columns(mut self, names: &[impl AsRef<str>]) -> Result<Matches> {
        if names.is_empty() {
            return Err(NoColumns.into());
        }
        let target = self.options.order.target.as_deref();
        let of_target = target.map(|&target| [ListedColumn::Distance, ListedColumn::Reversed(target)]);
        let named = |name: &str| {
            let found = of_target
                .into_iter()
                .flatten()
                .find(|column| column.name().eq_ignore_ascii_case(name.trim()));
            found.map_or_else(|| ListedColumn::named_in(self.corpus(), name), Ok)
        };
        self.columns = Some(names.iter().map(|name| named(name.as_ref())).collect::<Result<_, _>>()?);
        Ok(self)
    }

    /// Lists the games in another order. Games that compare equal are ordered by id.
    ///
    /// A number by which they are sorted becomes the last column, `sort_value`. If the query has no ply to show, a row
    /// shows the ply that the number is about.
    #[must_use]
    pub fn ordered_by(mut self, order: Order) -> Matches {
        self.options.order = order;
        self
    }

    /// Gives a row for each ply that matches, and not only for a game's first. If a game matches but no single ply
    /// does, all its plies are listed.
    #[must_use]
    pub fn at_every_ply(mut self) -> Matches {
        self.options.every_ply = true;
        self
    }

    /// Leaves out a row if an earlier row has the same position, as the rule of repetition compares positions.
    #[must_use]
    pub fn distinct(mut self) -> Matches {
        self.options.distinct = true;
        self
    }

    /// Keeps a uniform random sample of `rows` rows. The same seed draws the same rows.
    #[must_use]
    pub fn sample(mut self, rows: usize, seed: u64) -> Matches {
        self.options.sample = Some(RowSample { rows, seed });
        self
    }

    /// Stops after this many rows.
    #[must_use]
    pub fn limit(mut self, games: usize) -> Matches {
        self.limit = games;
        self
    }

    /// Sorting, sampling and leaving out repeated positions keep to about this many bytes, and spill to the temporary
    /// folder past that. The default is half of the machine's memory.
    #[must_use]
    pub fn memory_limit(mut self, bytes: impl Into<Option<usize>>) -> Matches {
        self.memory_limit = bytes.into();
        self
    }

    fn start(&self) -> Batches {
        if let Err(error) = self.options.order.check(self.corpus()) {
            return batches_or_error(Err::<Batches, _>(error));
        }
        let search = RowBatches {
            scan: self.scan.clone(),
            selector: Arc::new(RowSelector::new(self.options.clone(), self.witness.clone())),
            columns: self.listed().into(),
            limit: self.limit,
            memory_limit: self.memory_limit,
        };
        search.start()
    }
}

impl Iterator for Matches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        if self.limit == 0 {
            return None;
        }
        let started = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        let started = started.unwrap_or_else(|| self.start());
        let batches = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner).insert(started);
        let batch = batches.find(|batch| !matches!(batch, Ok(batch) if batch.num_rows() == 0))?;
        Some(batch.map(|batch| {
            let rows = batch.num_rows().min(self.limit);
            self.limit -= rows;
            batch.slice(0, rows)
        }))
    }
}
