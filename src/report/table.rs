//! Aligned columns for a person to read.

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use unicode_width::UnicodeWidthStr;

use super::{Destination, printable, text};
use crate::Result;
use crate::columns::BATCH_BYTES;

/// The widths come from this many rows, so that a long result can stream.
const MEASURED_ROWS: usize = 1000;

pub struct TextTable {
    numeric: Vec<bool>,
    widths: Vec<usize>,
    /// The heading and the first rows, until their widths are known.
    held: Option<Vec<Vec<String>>>,
    held_bytes: usize,
}

impl TextTable {
    pub fn new(schema: &Schema) -> TextTable {
        let fields = schema.fields();
        TextTable {
            numeric: fields.iter().map(|field| field.data_type().is_numeric()).collect(),
            widths: vec![0; fields.len()],
            held: Some(vec![fields.iter().map(|field| shown(field.name())).collect()]),
            held_bytes: 0,
        }
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        text::for_each_row(batch, |cells| {
            let cells: Vec<String> = cells.iter().map(|cell| shown(cell)).collect();
            match &mut self.held {
                Some(held) if held.len() < MEASURED_ROWS && self.held_bytes < BATCH_BYTES => {
                    self.held_bytes += cells.iter().map(String::len).sum::<usize>();
                    held.push(cells);
                }
                _ => {
                    self.finish(out)?;
                    self.write_row(&cells, out)?;
                }
            }
            Ok(())
        })
    }

    /// Writes the rows that are held back.
    pub fn finish(&mut self, out: &mut Destination) -> Result<()> {
        let Some(mut held) = self.held.take() else { return Ok(()) };
        if self.widths.is_empty() {
            return Ok(());
        }
        for (column, cell) in held.iter().flat_map(|cells| cells.iter().enumerate()) {
            self.widths[column] = cell.lines().map(str::width).fold(self.widths[column], usize::max);
        }
        held.insert(1, self.widths.iter().map(|&width| "-".repeat(width)).collect());
        held.iter().try_for_each(|cells| self.write_row(cells, out))
    }

    /// A cell with several lines, such as a plan, makes the row taller.
    fn write_row(&self, cells: &[String], out: &mut Destination) -> Result<()> {
        let mut columns: Vec<_> = cells.iter().map(|cell| cell.lines()).collect();
        for _ in 0..cells.iter().map(|cell| cell.lines().count()).fold(1, usize::max) {
            let mut line = String::new();
            for ((lines, &width), &numeric) in columns.iter_mut().zip(&self.widths).zip(&self.numeric) {
                let cell = lines.next().unwrap_or("");
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if numeric { [&padding, cell, "  "] } else { [cell, &padding, "  "] });
            }
            out.text(line.trim_end())?;
            out.text("\n")?;
        }
        Ok(())
    }
}

fn shown(cell: &str) -> String {
    printable(cell).replace('\t', " ")
}
