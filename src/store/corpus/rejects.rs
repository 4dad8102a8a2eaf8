//! This module defines the table `rejects`, and converts its rows to and from Arrow.
//!
//! The table keeps each game that could not be compiled, with its text and the reason, so that the user can correct it.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Int64Type, Schema, SchemaRef};

use crate::Result;

/// A game that could not be compiled. It is one row of the table `rejects`.
pub struct Reject {
    pub file: Arc<str>,
    pub line: u64,
    pub reason: String,
    pub pgn: String,
}

impl Reject {
    pub fn schema() -> SchemaRef {
        Arc::new(Schema::new(vec![
            Field::new("file", DataType::Utf8, false),
            Field::new("line", DataType::Int64, false),
            Field::new("reason", DataType::Utf8, false),
            Field::new("pgn", DataType::Utf8, false),
        ]))
    }

    /// Reads the rows of a batch that has the schema [`Reject::schema`].
    pub fn read(batch: &RecordBatch) -> Vec<Reject> {
        let text = |column: usize, row: usize| batch.column(column).as_string::<i32>().value(row);
        let lines = batch.column(1).as_primitive::<Int64Type>();
        let reject = |row| Reject {
            file: text(0, row).into(),
            line: lines.value(row) as u64,
            reason: text(2, row).to_owned(),
            pgn: text(3, row).to_owned(),
        };
        (0..batch.num_rows()).map(reject).collect()
    }

    /// Returns the game's text below a `%` line with its file, line number and fault. PGN readers ignore that line.
    pub fn to_commented_pgn(&self) -> String {
        let fault = format!("{}:{}: {}", self.file, self.line, self.reason).replace(char::is_control, " ");
        format!("% {fault}\n{}\n\n", self.pgn.trim_end())
    }

    pub(super) fn batch(rejects: &[Reject]) -> Result<RecordBatch> {
        let text = |text: fn(&Reject) -> &str| -> ArrayRef {
            Arc::new(StringArray::from_iter_values(rejects.iter().map(text)))
        };
        let lines = Arc::new(Int64Array::from_iter_values(rejects.iter().map(|reject| reject.line as i64)));
        let columns = vec![
            text(|reject| &reject.file),
            lines,
            text(|reject| &reject.reason),
            text(|reject| &reject.pgn),
        ];
        Ok(RecordBatch::try_new(Reject::schema(), columns)?)
    }
}
