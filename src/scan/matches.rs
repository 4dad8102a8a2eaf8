//! The games that match a query, each with the ply that shows why.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;

use super::{Plan, ScanOptions, Tracer};
use crate::Result;
use crate::chess::{GameId, Keyword};
use crate::corpus::{Corpus, GameColumn, Unit};
use crate::kernel::Bits;
use crate::language::Query;

const LISTED: [&str; 9] =
    ["game_id", "white", "black", "white_elo", "black_elo", "result", "eco", "year", "ply_count"];

/// The matching games as Arrow batches, in the order of their ids. They are found as they are asked for.
///
/// The columns are `game_id`, `white`, `black`, `white_elo`, `black_elo`, `result`, `eco`, `year`
/// and `ply_count`; then `ply`, `san` and `fen` of the first ply that matched, or NULL where no
/// single ply did, as with `Never` or a header predicate.
pub struct Matches {
    search: Search,
    units: VecDeque<Unit>,
    ready: VecDeque<Result<RecordBatch>>,
}

struct Search {
    plan: Plan,
    /// The ids that match, rising, if they were found elsewhere.
    found: Option<Vec<u64>>,
    witness: Option<Tracer>,
    schema: SchemaRef,
    /// How many more rows are wanted.
    limit: usize,
}

fn listed() -> impl Iterator<Item = GameColumn> {
    LISTED.into_iter().filter_map(GameColumn::from_name)
}

impl Corpus {
    /// The games that match. The crate's front page has an example.
    pub fn search(&self, query: &Query) -> Matches {
        let options = ScanOptions::default();
        let shown = [("ply", DataType::Int32), ("san", DataType::Utf8), ("fen", DataType::Utf8)];
        let fields = listed()
            .map(GameColumn::field)
            .chain(shown.map(|(name, data_type)| Field::new(name, data_type, true)));
        let search = Search {
            plan: Plan::of_query(query, options),
            found: None,
            witness: query.of_games().witness().map(|witness| Tracer::new(&[witness], options)),
            schema: Arc::new(Schema::new(fields.collect::<Vec<_>>())),
            limit: usize::MAX,
        };
        Matches { search, units: self.units().into(), ready: VecDeque::new() }
    }
}

impl Matches {
    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.search.schema.clone()
    }

    /// Takes the matching games as given, and only finds their plies.
    pub(crate) fn found_to_be(mut self, ids: Vec<u64>) -> Matches {
        self.search.found = Some(ids);
        self
    }

    /// Stops after this many games.
    #[must_use]
    pub fn limit(mut self, games: usize) -> Matches {
        self.search.limit = games;
        self
    }
}

impl Iterator for Matches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        while self.search.limit > 0 {
            match self.ready.pop_front() {
                Some(Ok(batch)) if batch.num_rows() == 0 => {}
                Some(Ok(batch)) => {
                    let rows = batch.num_rows().min(self.search.limit);
                    self.search.limit -= rows;
                    return Some(Ok(batch.slice(0, rows)));
                }
                Some(error) => return Some(error),
                None if self.units.is_empty() => break,
                None => {
                    let wave: Vec<Unit> =
                        self.units.drain(..self.units.len().min(4 * rayon::current_num_threads())).collect();
                    self.ready = wave.par_iter().map(|unit| self.search.batch(unit)).collect();
                }
            }
        }
        None
    }
}

impl Search {
    fn batch(&self, unit: &Unit) -> Result<RecordBatch> {
        let places: Vec<usize> = match &self.found {
            None => self.plan.select(unit)?.0.iter().take(self.limit).collect(),
            Some(ids) => {
                let from_here = &ids[ids.partition_point(|&id| id < unit.id(0).0)..];
                from_here.iter().map_while(|&id| unit.place_of(GameId(id))).take(self.limit).collect()
            }
        };
        if places.is_empty() {
            return Ok(RecordBatch::new_empty(self.schema.clone()));
        }
        let mut plies = Vec::with_capacity(places.len());
        if let Some(witness) = &self.witness {
            let mut games = Bits::zeros(unit.len());
            places.iter().for_each(|&place| games.set(place, true));
            witness.trace_unit(unit, &games, |_, _, trace| plies.push(trace.first()))?;
        }
        plies.resize(places.len(), None);
        let scores = unit.scores(false)?;
        let (mut sans, mut fens) = (Vec::new(), Vec::new());
        for (&place, ply) in places.iter().zip(&plies) {
            let shown = ply
                .map(|ply| scores.get(place).map(|score| (score.san_at(ply), score.state_at(ply))))
                .transpose()?;
            let (san, state) = shown.unwrap_or_default();
            sans.push(san);
            fens.push(state.map(|state| state.fen()));
        }
        let mut columns =
            listed().map(|column| unit.array(column, &places)).collect::<Result<Vec<ArrayRef>>>()?;
        columns.push(Arc::new(plies.iter().map(|ply| ply.map(|ply| ply as i32)).collect::<Int32Array>()));
        columns.extend([sans, fens].map(|texts| Arc::new(StringArray::from(texts)) as ArrayRef));
        Ok(RecordBatch::try_new(self.schema.clone(), columns)?)
    }
}
