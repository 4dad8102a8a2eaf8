//! The games that match a query, each with the ply that shows why.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::compute::interleave_record_batch;
use arrow::datatypes::SchemaRef;
use foldhash::HashSet;
use rayon::prelude::*;

use super::hits::{Choice, Chooser, Hit, RowSample, retain_new};
use super::listing::{FoundRow, ListedColumn};
use super::{Order, Scan, Selection};
use crate::Result;
use crate::columns::{Batches, batches_or_error};
use crate::corpus::{Corpus, Morsel, NoSuchGame};
use crate::error::Invalid;
use crate::language::{Expr, Query, Ranking};
use crate::parallel::map_in_order;

/// The most rows of a batch. Sorted ones come from all over the corpus, so a morsel is opened for only a few.
const ROWS: usize = 1 << 15;

#[derive(Debug, thiserror::Error)]
#[error("a search needs at least one column")]
struct NoColumns;

impl Invalid for NoColumns {}

/// The matching games as Arrow batches, in the order of their ids. They are found as they are asked for.
///
/// The columns are `game_id`, `white`, `black`, `white_elo`, `black_elo`, `result`, `eco`, `year`
/// and `ply_count`; then `ply`, `san` and `fen` of the first ply that matched, or NULL where no
/// single ply did, as with `Never` or a header predicate.
pub struct Matches {
    scan: Scan,
    /// The plies that show why a game matches.
    witness: Option<Expr>,
    choice: Choice,
    /// `None` for the usual ones.
    columns: Option<Vec<ListedColumn>>,
    /// How many more rows are wanted.
    limit: usize,
    /// Started at the first row, when the limit is known. The mutex only keeps the type `Sync`.
    batches: Mutex<Option<Batches>>,
}

impl Matches {
    /// Lists the games of `scan`, which are those that match `query`.
    pub(crate) fn new(scan: Scan, query: &Query) -> Matches {
        Matches::showing(scan, query.of_games().witness())
    }

    pub(crate) fn showing(scan: Scan, witness: Option<Expr>) -> Matches {
        Matches {
            scan,
            witness,
            choice: Choice::default(),
            columns: None,
            limit: usize::MAX,
            batches: Mutex::default(),
        }
    }

    /// The same search, from its start.
    #[cfg(feature = "python")]
    pub(crate) fn again(&self) -> Matches {
        let (choice, columns) = (self.choice.clone(), self.columns.clone());
        Matches {
            choice,
            columns,
            limit: self.limit,
            ..Matches::showing(self.scan.clone(), self.witness.clone())
        }
    }

    pub(crate) fn corpus(&self) -> &Corpus {
        self.scan.corpus()
    }

    /// Whether the ply of a row is shown for the move that led to it.
    pub(crate) fn is_about_move(&self) -> bool {
        self.witness.as_ref().is_some_and(Expr::is_about_move)
    }

    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        ListedColumn::schema(&self.listed())
    }

    fn listed(&self) -> Vec<ListedColumn> {
        let sort_value = self.choice.order.ranking.as_ref().map(|_| ListedColumn::SortValue);
        self.columns.clone().unwrap_or_else(|| ListedColumn::usual().into_iter().chain(sort_value).collect())
    }

    /// Gives these columns instead: any of `games`, any of `plies` at the ply that matched, `fen` and `sort_value`.
    pub fn with_columns(mut self, names: &[impl AsRef<str>]) -> Result<Matches> {
        if names.is_empty() {
            return Err(NoColumns.into());
        }
        self.columns =
            Some(names.iter().map(|name| ListedColumn::named(name.as_ref())).collect::<Result<_, _>>()?);
        Ok(self)
    }

    /// Lists the games by a number instead, the greatest first and unknown ones last. It is the new last column,
    /// `sort_value`. If the query has no ply to show, the one that the number is about is shown.
    #[must_use]
    pub fn sorted_by(self, ranking: &Ranking) -> Matches {
        self.ordered_by(ranking.clone().into())
    }

    /// Lists the games in another order. Equals go by their ids.
    #[must_use]
    pub fn ordered_by(mut self, order: Order) -> Matches {
        self.choice.order = order;
        self
    }

    /// Gives a row for each ply that matches, and not only for a game's first. Where no single ply does, all do.
    #[must_use]
    pub fn at_every_ply(mut self) -> Matches {
        self.choice.every_ply = true;
        self
    }

    /// Leaves out a row if an earlier one has its position, by the rule of repetition.
    #[must_use]
    pub fn distinct(mut self) -> Matches {
        self.choice.distinct = true;
        self
    }

    /// Keeps so many rows, drawn evenly at random. The same seed draws the same rows.
    #[must_use]
    pub fn sample(mut self, rows: usize, seed: u64) -> Matches {
        self.choice.sample = Some(RowSample { rows, seed });
        self
    }

    /// Stops after this many rows.
    #[must_use]
    pub fn limit(mut self, games: usize) -> Matches {
        self.limit = games;
        self
    }

    fn start(&self) -> Batches {
        let chooser = Arc::new(Chooser::new(self.choice.clone(), self.witness.clone()));
        let columns: Arc<[ListedColumn]> = self.listed().into();
        if self.choice.order.is_by_id() && self.choice.sample.is_none() {
            return self.streamed(chooser, columns);
        }
        let corpus = self.corpus().clone();
        batches_or_error(chooser.best(&self.scan, self.limit).map(|hits| {
            (0..hits.len()).step_by(ROWS).map(move |first| {
                scattered(&corpus, &chooser, &columns, &hits[first..hits.len().min(first + ROWS)])
            })
        }))
    }

    fn streamed(&self, chooser: Arc<Chooser>, columns: Arc<[ListedColumn]>) -> Batches {
        let (finder, limit) = (chooser.clone(), self.limit);
        if !chooser.needs_plies() {
            return Box::new(self.scan.clone().map(move |selection| {
                let mut rows = chooser.rows(&selection)?;
                rows.truncate(limit);
                batch(&selection.morsel, &chooser, &columns, rows)
            }));
        }
        let found = self.scan.clone().map(move |selection: Selection| {
            let rows = finder.rows(&selection)?;
            let lots = finder.choice.distinct.then(|| finder.lots(&selection.morsel, &rows)).transpose()?;
            Ok((selection.morsel, rows, lots))
        });
        let mut seen = HashSet::default();
        let portions = found.flat_map(move |found| match found {
            Ok((morsel, mut rows, lots)) => {
                lots.into_iter().for_each(|lots| retain_new(&mut rows, lots, &mut seen));
                rows.truncate(limit);
                rows.chunks(ROWS).map(|rows| Ok((morsel.clone(), rows.to_vec()))).collect()
            }
            Err(error) => vec![Err(error)],
        });
        Box::new(map_in_order(portions, 1, move |portion| {
            let (morsel, rows) = portion?;
            batch(&morsel, &chooser, &columns, rows)
        }))
    }
}

fn batch(
    morsel: &Morsel,
    chooser: &Chooser,
    columns: &[ListedColumn],
    mut rows: Vec<FoundRow>,
) -> Result<RecordBatch> {
    if !chooser.needs_plies() && columns.iter().any(|column| column.is_of_ply()) {
        chooser.add_plies(morsel, &mut rows)?;
    }
    ListedColumn::batch(columns, morsel, &rows)
}

/// Rows in any order.
fn scattered(
    corpus: &Corpus,
    chooser: &Chooser,
    columns: &[ListedColumn],
    hits: &[Hit],
) -> Result<RecordBatch> {
    let mut by_id: Vec<usize> = (0..hits.len()).collect();
    by_id.sort_unstable_by_key(|&row| (hits[row].id, hits[row].ply));
    // For each row, the morsel that has it and its place among that morsel's rows.
    let (mut morsels, mut sources, mut rest) = (Vec::new(), vec![(0, 0); hits.len()], &by_id[..]);
    while let Some(&row) = rest.first() {
        let morsel = corpus.locate(hits[row].id)?.ok_or(NoSuchGame::Removed(hits[row].id))?;
        let found = |hit: &Hit| {
            Some(FoundRow {
                index: morsel.index_of(hit.id)?,
                ply: hit.ply.map(usize::from),
                sort_value: hit.number.0,
            })
        };
        let rows: Vec<FoundRow> = rest.iter().map_while(|&row| found(&hits[row])).collect();
        for (place, &row) in rest.split_off(..rows.len()).unwrap_or_default().iter().enumerate() {
            sources[row] = (morsels.len(), place);
        }
        morsels.push((morsel, rows));
    }
    let parts = morsels.into_par_iter().map(|(morsel, rows)| batch(&morsel, chooser, columns, rows));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    Ok(interleave_record_batch(&parts.iter().collect::<Vec<_>>(), &sources)?)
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
