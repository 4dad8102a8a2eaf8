//! This module builds a small Arrow table from a slice of rows, one column at a time.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};

use crate::Result;

/// A builder of a record batch. Each method adds a nullable column, whose values a closure takes from the rows.
pub struct TableBuilder<'a, R> {
    rows: &'a [R],
    columns: Vec<(&'static str, ArrayRef)>,
}

impl<'a, R> TableBuilder<'a, R> {
    pub fn new(rows: &'a [R]) -> TableBuilder<'a, R> {
        TableBuilder { rows, columns: Vec::new() }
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

    /// Adds a column of numbers rounded to one decimal. A value that is not finite, such as the mean of nothing, is
    /// NULL.
    pub fn fraction(&mut self, name: &'static str, value: impl Fn(&'a R) -> Option<f64>) {
        let rounded =
            |row| value(row).filter(|value| value.is_finite()).map(|value| (10.0 * value).round() / 10.0);
        self.columns.push((name, Arc::new(self.rows.iter().map(rounded).collect::<Float64Array>())));
    }

    /// Adds a column of numbers from 0 to 1, rounded to nine decimals.
    pub fn share(&mut self, name: &'static str, value: impl Fn(&'a R) -> f64) {
        let rounded = self.rows.iter().map(|row| (1e9 * value(row)).round() / 1e9);
        self.columns.push((name, Arc::new(Float64Array::from_iter_values(rounded))));
    }

    pub fn finish(self) -> Result<RecordBatch> {
        Ok(RecordBatch::try_from_iter_with_nullable(
            self.columns.into_iter().map(|(name, array)| (name, array, true)),
        )?)
    }
}
