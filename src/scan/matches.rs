//! The games that match a query, each with the ply that shows why.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

use super::listing::{Listing, Witness};
use super::{Scan, Selection, ranked};
use crate::Result;
use crate::language::{Expr, Number, Query, Ranking};

/// The matching games as Arrow batches, in the order of their ids. They are found as they are asked for.
///
/// The columns are `game_id`, `white`, `black`, `white_elo`, `black_elo`, `result`, `eco`, `year`
/// and `ply_count`; then `ply`, `san` and `fen` of the first ply that matched, or NULL where no
/// single ply did, as with `Never` or a header predicate.
pub struct Matches {
    scan: Scan,
    /// The plies that show why a game matches.
    witness: Option<Expr>,
    order: Option<Number>,
    /// How many more rows are wanted.
    limit: usize,
    /// Started at the first row, when the limit is known. The mutex only keeps the type `Sync`.
    batches: Mutex<Option<Box<dyn Iterator<Item = Result<RecordBatch>> + Send>>>,
}

impl Matches {
    /// Lists the games of `scan`, which are those that match `query`.
    pub(crate) fn new(scan: Scan, query: &Query) -> Matches {
        Matches {
            scan,
            witness: query.of_games().witness(),
            order: None,
            limit: usize::MAX,
            batches: Mutex::default(),
        }
    }

    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        let listing = Listing::new(None);
        if self.order.is_some() { ranked::schema(&listing) } else { listing.schema }
    }

    /// Lists the games by a number instead, the greatest first and unknown ones last. It is the new last column,
    /// `sort_value`. If the query has no ply to show, the one that the number is about is shown.
    #[must_use]
    pub fn sorted_by(mut self, ranking: &Ranking) -> Matches {
        self.order = Some(ranking.of_games());
        self
    }

    fn start(&self) -> Box<dyn Iterator<Item = Result<RecordBatch>> + Send> {
        let witness =
            self.witness.clone().map(Witness::first_of).or_else(|| ranked::witness(self.order.as_ref()?));
        let (listing, limit) = (Arc::new(Listing::new(witness)), self.limit);
        let Some(number) = &self.order else {
            let list = move |Selection { morsel, games, .. }| {
                listing.batch(&morsel, &games.iter().take(limit).collect::<Vec<_>>())
            };
            return Box::new(self.scan.clone().map(list));
        };
        match ranked::batches(&self.scan, number, listing, limit) {
            Ok(batches) => Box::new(batches),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }

    /// Stops after this many games.
    #[must_use]
    pub fn limit(mut self, games: usize) -> Matches {
        self.limit = games;
        self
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
