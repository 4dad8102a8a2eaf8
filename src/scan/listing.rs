//! Turns selected games into the rows of a search.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use shakmaty::Color::{Black, White};

use super::{ScanOptions, Trace, Tracer};
use crate::Result;
use crate::chess::{HeaderField, Sidecars};
use crate::columns::{GameColumn, HeaderColumn};
use crate::corpus::Morsel;
use crate::kernel::Bits;
use crate::language::Expr;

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

pub struct Listing {
    witness: Option<Witness>,
    pub schema: SchemaRef,
}

/// Finds the ply that a row shows.
pub struct Witness {
    tracer: Tracer,
    pick: fn(Trace<'_>) -> Option<usize>,
}

impl Witness {
    pub fn first_of(plies: Expr) -> Witness {
        Witness { tracer: Tracer::new(&[plies], ScanOptions::default()), pick: |trace| trace.first() }
    }

    /// The start of the first of the longest runs.
    pub fn longest_of(plies: Expr) -> Witness {
        let pick =
            |trace: Trace<'_>| Some(trace.runs().min_by_key(|run| std::cmp::Reverse(run.len()))?.start);
        Witness { pick, ..Witness::first_of(plies) }
    }
}

impl Listing {
    pub fn new(witness: Option<Witness>) -> Listing {
        let mut fields = LISTED.map(GameColumn::field).to_vec();
        for (name, data_type) in [("ply", DataType::Int32), ("san", DataType::Utf8), ("fen", DataType::Utf8)]
        {
            fields.push(Field::new(name, data_type, true));
        }
        Listing { witness, schema: Arc::new(Schema::new(fields)) }
    }

    /// `indices` rise.
    pub fn batch(&self, morsel: &Morsel, indices: &[usize]) -> Result<RecordBatch> {
        if indices.is_empty() {
            return Ok(RecordBatch::new_empty(self.schema.clone()));
        }
        let mut plies = Vec::with_capacity(indices.len());
        if let Some(Witness { tracer, pick }) = &self.witness {
            let listed = Bits::with_ones(morsel.len(), indices.iter().copied());
            tracer.trace_morsel(morsel, &listed, |_, _, trace| plies.push(pick(trace)))?;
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
            LISTED.into_iter().map(|column| morsel.array(column, indices)).collect::<Result<_>>()?;
        columns.push(Arc::new(plies.iter().map(|ply| ply.map(|ply| ply as i32)).collect::<Int32Array>()));
        columns.push(Arc::new(StringArray::from(sans)));
        columns.push(Arc::new(StringArray::from(fens)));
        Ok(RecordBatch::try_new(self.schema.clone(), columns)?)
    }
}
