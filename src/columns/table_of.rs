//! A small table, put together column by column.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};

use crate::Result;

pub struct TableOf<'a, R> {
    rows: &'a [R],
    columns: Vec<(&'static str, ArrayRef)>,
}

impl<'a, R> TableOf<'a, R> {
    pub fn new(rows: &'a [R]) -> TableOf<'a, R> {
        TableOf { rows, columns: Vec::new() }
    }

    pub fn text<T: AsRef<str>>(&mut self, name: &'static str, value: impl Fn(&'a R) -> Option<T>) {
        self.columns.push((name, Arc::new(self.rows.iter().map(value).collect::<StringArray>())));
    }

    pub fn count(&mut self, name: &'static str, value: impl Fn(&'a R) -> i64) {
        self.columns.push((name, Arc::new(Int64Array::from_iter_values(self.rows.iter().map(value)))));
    }

    pub fn integer(&mut self, name: &'static str, value: impl Fn(&'a R) -> Option<i32>) {
        self.columns.push((name, Arc::new(self.rows.iter().map(value).collect::<Int32Array>())));
    }

    /// To one decimal. What is no number, as the mean of nothing, is NULL.
    pub fn fraction(&mut self, name: &'static str, value: impl Fn(&'a R) -> Option<f64>) {
        let rounded =
            |row| value(row).filter(|value| value.is_finite()).map(|value| (10.0 * value).round() / 10.0);
        self.columns.push((name, Arc::new(self.rows.iter().map(rounded).collect::<Float64Array>())));
    }

    pub fn finish(self) -> Result<RecordBatch> {
        Ok(RecordBatch::try_from_iter_with_nullable(
            self.columns.into_iter().map(|(name, array)| (name, array, true)),
        )?)
    }
}
