//! This module converts Arrow values to text for the table, CSV, JSON and HTML writers.
//!
//! A `board` becomes a FEN, and a `score` (the moves of a game) becomes move text, even inside a list or a struct.
//! Other nested values become JSON. The writers share this code, so they all show a value alike.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, RecordBatch, StringArray, StructArray};
use arrow::datatypes::{DataType, Field, FieldRef};
use arrow::json::writer::{EncoderOptions, make_encoder};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use plyscan_engine::pgn;

use crate::Result;
use crate::columns::{board, score};

/// Converts the boards and the `score` values in an array to text, including those inside lists and structs.
fn with_chess_text(array: &ArrayRef) -> Result<ArrayRef> {
    let retyped = |field: &FieldRef, values: &ArrayRef| {
        Arc::new(Field::new(field.name(), values.data_type().clone(), true))
    };
    Ok(match array.data_type() {
        data_type if *data_type == board::TYPE => {
            let fens = board::read(array)?
                .enumerate()
                .map(|(row, ply)| array.is_valid(row).then(|| ply.state.fen()));
            Arc::new(fens.collect::<StringArray>())
        }
        data_type if score::is_score(data_type) => {
            let games = score::ScoreColumn::read(array)?;
            let texts = (0..array.len()).map(|row| Some(pgn::moves_text(games.get(row)?.1)));
            Arc::new(texts.collect::<StringArray>())
        }
        DataType::List(field) => {
            let lists = array.as_list::<i32>();
            let values = with_chess_text(lists.values())?;
            let (offsets, nulls) = (lists.offsets().clone(), lists.nulls().cloned());
            Arc::new(ListArray::try_new(retyped(field, &values), offsets, values, nulls)?)
        }
        DataType::Struct(fields) if !fields.is_empty() => {
            let columns =
                array.as_struct().columns().iter().map(with_chess_text).collect::<Result<Vec<_>>>()?;
            let fields = fields.iter().zip(&columns).map(|(field, values)| retyped(field, values)).collect();
            Arc::new(StructArray::try_new(fields, columns, array.nulls().cloned())?)
        }
        _ => array.clone(),
    })
}

/// Encodes each value as JSON. A null stays null.
fn json_values(array: &ArrayRef) -> Result<StringArray> {
    let field = Arc::new(Field::new("", array.data_type().clone(), true));
    let options = EncoderOptions::default().with_explicit_nulls(true);
    let mut encoder = make_encoder(&field, array, &options)?;
    let value = |row| {
        let mut bytes = Vec::new();
        if encoder.is_null(row) {
            return None;
        }
        encoder.encode(row, &mut bytes);
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok((0..array.len()).map(value).collect())
}

/// Calls `visit` with the cells of each row as text. A null becomes an empty string.
pub fn for_each_row(batch: &RecordBatch, mut visit: impl FnMut(&mut [String]) -> Result<()>) -> Result<()> {
    let flat = |array| -> Result<ArrayRef> {
        let array = with_chess_text(array)?;
        Ok(if array.data_type().is_nested() { Arc::new(json_values(&array)?) } else { array })
    };
    let columns = batch.columns().iter().map(flat).collect::<Result<Vec<_>>>()?;
    let options = FormatOptions::new();
    let formatters = columns
        .iter()
        .map(|column| ArrayFormatter::try_new(column, &options))
        .collect::<Result<Vec<_>, _>>()?;
    let mut cells = vec![String::new(); columns.len()];
    for row in 0..batch.num_rows() {
        for (cell, formatter) in cells.iter_mut().zip(&formatters) {
            cell.clear();
            formatter.value(row).write(cell)?;
        }
        visit(&mut cells)?;
    }
    Ok(())
}

/// Formats a batch as JSON Lines, with one object for each row.
pub fn json_lines(batch: &RecordBatch) -> Result<String> {
    if batch.num_columns() == 0 {
        return Ok(String::new());
    }
    let rows = json_values(&with_chess_text(&(Arc::new(StructArray::from(batch.clone())) as ArrayRef))?)?;
    Ok(rows.iter().flatten().flat_map(|row| [row, "\n"]).collect())
}
