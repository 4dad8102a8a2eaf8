//! This module writes rows as CSV.
//!
//! Tags come from other people's files, and a spreadsheet runs a cell that looks like a formula. So such text gets a
//! leading apostrophe, unless the caller asks for exact output. Numbers and dates are never changed.

use std::borrow::Cow;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, SchemaRef};

use super::text;
use crate::Result;
use crate::output::error::OutputError;
use crate::output::{Destination, WriteOptions, counted};
use crate::table::guard_formulas;

/// Returns the notice that so many cells were guarded against formulas.
pub fn guarded_cells_text(cells: u64) -> String {
    let cells = counted(cells, "cell");
    format!("changed {cells} that a spreadsheet would take for a formula, by adding an apostrophe")
}

/// A streaming CSV writer. Even an empty result needs one call of `write`, which prints the heading.
pub struct Csv<'a> {
    /// The heading waits for the first write, so that a query that fails at once prints nothing.
    heading: Option<Vec<String>>,
    options: &'a WriteOptions,
    is_text: Vec<bool>,
}

impl<'a> Csv<'a> {
    pub fn start(schema: &SchemaRef, options: &'a WriteOptions) -> Csv<'a> {
        let fields = schema.fields();
        let is_text = |data_type: &DataType| !(data_type.is_numeric() || data_type.is_temporal());
        let names: Vec<String> = fields.iter().map(|field| field.name().clone()).collect();
        Csv {
            heading: if names.is_empty() { None } else { Some(names) },
            options,
            is_text: fields.iter().map(|field| is_text(field.data_type())).collect(),
        }
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let (exact, mut guarded_cells) = (self.options.exact, 0);
        let mut guard = |cell: &mut String| {
            if !exact && let Cow::Owned(guarded) = guard_formulas(cell) {
                *cell = guarded;
                guarded_cells += 1;
            }
        };
        let with_mark = self.options.spreadsheet && self.heading.is_some();
        let mut bytes = if with_mark { "\u{feff}".into() } else { Vec::new() };
        let mut writer = csv::Writer::from_writer(&mut bytes);
        if let Some(mut heading) = self.heading.take() {
            heading.iter_mut().for_each(&mut guard);
            writer.write_record(heading).map_err(OutputError::Csv)?;
        }
        text::for_each_row(batch, |cells| {
            for (cell, &is_text) in cells.iter_mut().zip(&self.is_text) {
                if is_text {
                    guard(cell);
                }
            }
            Ok(writer.write_record(&*cells).map_err(OutputError::Csv)?)
        })?;
        // Dropping the writer flushes it, which cannot fail in memory.
        drop(writer);
        out.count_guarded_cells(guarded_cells);
        out.text(&String::from_utf8_lossy(&bytes))
    }
}
