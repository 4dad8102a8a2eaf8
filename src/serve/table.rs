//! This module converts Arrow batches into the JSON table that routes return.
//!
//! The size is checked as the rows are converted, so a result past [`limits::ANSWER_BYTES`] is refused before all of it
//! is in memory.

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use plyscan_store::columns::reshape::{reshaped, with_unique_names};
use plyscan_store::output::json_lines;
use serde::Serialize;
use serde_json::value::RawValue;

use super::api_error::ApiError;
use super::limits;
use crate::Result;

/// The number of rows that are converted between two checks of the size.
const ROWS_AT_A_TIME: usize = 256;

/// A list of columns and their rows. Each row is a JSON object, as `--format json` writes it.
#[derive(Serialize)]
pub struct JsonTable {
    columns: Vec<JsonColumn>,
    rows: Vec<Box<RawValue>>,
}

#[derive(Serialize)]
struct JsonColumn {
    name: String,
    is_number: bool,
}

impl JsonTable {
    pub fn from_batch(batch: &RecordBatch) -> Result<JsonTable, ApiError> {
        JsonTable::from_range(&batch.schema(), std::iter::once(Ok(batch.clone())), 0..usize::MAX)
    }

    /// Converts the rows whose indices are in `wanted`. No further batch is read once the end of that range is reached.
    pub fn from_range(
        schema: &Schema,
        mut batches: impl Iterator<Item = Result<RecordBatch>>,
        wanted: std::ops::Range<usize>,
    ) -> Result<JsonTable, ApiError> {
        let named = with_unique_names(schema);
        let columns = named.fields().iter().map(|field| JsonColumn {
            name: field.name().clone(),
            is_number: field.data_type().is_numeric(),
        });
        let mut table = JsonTable { columns: columns.collect(), rows: Vec::new() };
        let (mut passed, mut bytes) = (0, 0);
        while passed < wanted.end
            && let Some(batch) = batches.next()
        {
            let batch = reshaped(&batch?, &named)?;
            let end = batch.num_rows().min(wanted.end - passed);
            for first in (wanted.start.saturating_sub(passed)..end).step_by(ROWS_AT_A_TIME) {
                let lines = json_lines(&batch.slice(first, ROWS_AT_A_TIME.min(end - first)))?;
                bytes += lines.len();
                if bytes > limits::ANSWER_BYTES {
                    return Err(ApiError::AnswerBytes);
                }
                for line in lines.lines() {
                    table.rows.push(RawValue::from_string(line.to_owned())?);
                }
            }
            passed += batch.num_rows();
        }
        Ok(table)
    }

    /// Keeps the first `rows` rows, and returns whether there were more.
    pub fn cut(&mut self, rows: usize) -> bool {
        let has_more = self.rows.len() > rows;
        self.rows.truncate(rows);
        has_more
    }
}
