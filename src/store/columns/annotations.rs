//! This module defines the schema of the table `annotations`, and builds its rows.
//!
//! The table has one row for each comment, glyph or variation of a game.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use plyscan_engine::chess::{Annotation, AnnotationKind, GameId};
use plyscan_engine::pgn;

use crate::Result;

pub fn schema() -> SchemaRef {
    Arc::new(Schema::new(vec![
        Field::new("game_id", DataType::Int64, false),
        Field::new("ply", DataType::Int32, false),
        Field::new("kind", DataType::Utf8, false),
        Field::new("text", DataType::Utf8, false),
        Field::new("nag", DataType::Int32, true),
        Field::new("moves", DataType::Utf8, true),
    ]))
}

/// Builds a batch with one row for each annotation. The kind of each must have a [name](AnnotationKind::name).
pub fn batch(rows: &[(GameId, &Annotation)]) -> Result<RecordBatch> {
    let each = || rows.iter().map(|&(_, annotation)| annotation);
    let moves = |annotation: &Annotation| {
        (annotation.kind == AnnotationKind::Variation).then(|| pgn::variation_moves(&annotation.text))
    };
    let columns: Vec<ArrayRef> = vec![
        Arc::new(Int64Array::from_iter_values(rows.iter().map(|(id, _)| id.0 as i64))),
        Arc::new(Int32Array::from_iter_values(each().map(|annotation| annotation.ply as i32))),
        Arc::new(each().map(|annotation| annotation.kind.name()).collect::<StringArray>()),
        Arc::new(StringArray::from_iter_values(each().map(|annotation| annotation.text.trim()))),
        Arc::new(each().map(|annotation| Some(annotation.nag()?.0.into())).collect::<Int32Array>()),
        Arc::new(each().map(moves).collect::<StringArray>()),
    ];
    Ok(RecordBatch::try_new(schema(), columns)?)
}
