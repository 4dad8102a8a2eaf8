//! The games that match a query, each with the ply that shows why.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use shakmaty::Color::{Black, White};

use super::{Scan, ScanOptions, Selection, Tracer};
use crate::Result;
use crate::chess::{HeaderField, Sidecars};
use crate::columns::{GameColumn, HeaderColumn};
use crate::kernel::Bits;
use crate::language::Query;

const LISTED: [GameColumn; 9] = [
    GameColumn::Id,
    GameColumn::Player(White),
    GameColumn::Player(Black),
    GameColumn::Header(HeaderColumn::Number(HeaderField::Rating(White))),
    GameColumn::Header(HeaderColumn::Number(HeaderField::Rating(Black))),
    GameColumn::Header(HeaderColumn::Outcome),
    GameColumn::Header(HeaderColumn::Eco),
    GameColumn::Header(HeaderColumn::Year),
    GameColumn::Header(HeaderColumn::Number(HeaderField::Plies)),
];

/// The matching games as Arrow batches, in the order of their ids. They are found as they are asked for.
///
/// The columns are `game_id`, `white`, `black`, `white_elo`, `black_elo`, `result`, `eco`, `year`
/// and `ply_count`; then `ply`, `san` and `fen` of the first ply that matched, or NULL where no
/// single ply did, as with `Never` or a header predicate.
pub struct Matches {
    scan: Scan,
    listing: Arc<Listing>,
    /// How many more rows are wanted.
    limit: usize,
    /// Started at the first row, when the limit is known. The mutex only keeps the type `Sync`.
    batches: Mutex<Option<Box<dyn Iterator<Item = Result<RecordBatch>> + Send>>>,
}

/// Turns selected games into rows.
struct Listing {
    witness: Option<Tracer>,
    schema: SchemaRef,
}

impl Matches {
    /// Lists the games of `scan`, which are those that match `query`.
    pub(crate) fn new(scan: Scan, query: &Query) -> Matches {
        let mut fields = LISTED.map(GameColumn::field).to_vec();
        for (name, data_type) in [("ply", DataType::Int32), ("san", DataType::Utf8), ("fen", DataType::Utf8)]
        {
            fields.push(Field::new(name, data_type, true));
        }
        let witness =
            query.of_games().witness().map(|witness| Tracer::new(&[witness], ScanOptions::default()));
        let listing = Arc::new(Listing { witness, schema: Arc::new(Schema::new(fields)) });
        Matches { scan, listing, limit: usize::MAX, batches: Mutex::default() }
    }

    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.listing.schema.clone()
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
        let batches =
            self.batches.get_mut().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| {
                let (listing, limit) = (self.listing.clone(), self.limit);
                Box::new(self.scan.clone().map(move |selection| listing.batch(&selection, limit)))
            });
        let batch = batches.find(|batch| !matches!(batch, Ok(batch) if batch.num_rows() == 0))?;
        Some(batch.map(|batch| {
            let rows = batch.num_rows().min(self.limit);
            self.limit -= rows;
            batch.slice(0, rows)
        }))
    }
}

impl Listing {
    fn batch(&self, Selection { morsel, games, .. }: &Selection, limit: usize) -> Result<RecordBatch> {
        let indices: Vec<usize> = games.iter().take(limit).collect();
        let Some(&last) = indices.last() else {
            return Ok(RecordBatch::new_empty(self.schema.clone()));
        };
        let mut plies = Vec::with_capacity(indices.len());
        if let Some(witness) = &self.witness {
            let listed = Bits::from_fn(morsel.len(), |index| index <= last && games.get(index));
            witness.trace_morsel(morsel, &listed, |_, _, trace| plies.push(trace.first()))?;
        }
        plies.resize(indices.len(), None);
        let scores = morsel.scores(Sidecars::NONE)?;
        let (mut sans, mut fens) = (Vec::new(), Vec::new());
        for (&index, &ply) in indices.iter().zip(&plies) {
            let shown = match ply {
                Some(ply) => scores.get(index)?.transition_to(ply),
                None => None,
            };
            sans.push(shown.and_then(|shown| shown.san()));
            fens.push(shown.map(|shown| shown.ply.state.fen()));
        }
        let mut columns: Vec<ArrayRef> =
            LISTED.into_iter().map(|column| morsel.array(column, &indices)).collect::<Result<_>>()?;
        columns.push(Arc::new(plies.iter().map(|ply| ply.map(|ply| ply as i32)).collect::<Int32Array>()));
        columns.push(Arc::new(StringArray::from(sans)));
        columns.push(Arc::new(StringArray::from(fens)));
        Ok(RecordBatch::try_new(self.schema.clone(), columns)?)
    }
}
