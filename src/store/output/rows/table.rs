//! Writes rows as a text table with aligned columns.
//!
//! The column widths are measured on the first rows, and later rows are streamed with those widths. On a terminal, a
//! table that is too wide has its cells wrapped. If that is not enough, the last columns are left out, and a note under
//! the table names them.

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::text;
use crate::Result;
use crate::columns::BATCH_BYTES;
use crate::output::{Destination, printable};

/// The widths come from this many rows, so that a long result can stream.
const MEASURED_ROWS: usize = 1000;
const GAP: &str = "  ";
/// To fit a screen, cells are wrapped to no less than this width. Beyond that, columns are left out.
const MIN_WRAP_WIDTH: usize = 22;

/// No column is padded to more than this, so that one huge cell does not make every row as long.
const MAX_COLUMN_WIDTH: usize = 1000;

pub struct TextTable {
    numeric: Vec<bool>,
    /// The widths of the columns that are shown.
    widths: Vec<usize>,
    /// The heading and the first rows, buffered until the widths are known. It is `None` once they have been written.
    buffered: Option<Vec<Vec<String>>>,
    buffered_bytes: usize,
    screen: Option<usize>,
    /// The names of the columns that do not fit on the screen.
    left_out: Vec<String>,
}

impl TextTable {
    /// Starts a table. `screen` is the width to keep within, or `None` for no limit.
    pub fn new(schema: &Schema, screen: Option<usize>) -> TextTable {
        let fields = schema.fields();
        TextTable {
            numeric: fields.iter().map(|field| field.data_type().is_numeric()).collect(),
            widths: Vec::new(),
            buffered: Some(vec![fields.iter().map(|field| shown(field.name())).collect()]),
            buffered_bytes: 0,
            screen,
            left_out: Vec::new(),
        }
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        text::for_each_row(batch, |cells| {
            let cells: Vec<String> = cells.iter().map(|cell| shown(cell)).collect();
            match &mut self.buffered {
                Some(buffered) if buffered.len() < MEASURED_ROWS && self.buffered_bytes < BATCH_BYTES => {
                    self.buffered_bytes += cells.iter().map(String::len).sum::<usize>();
                    buffered.push(cells);
                }
                _ => {
                    self.write_buffered(out)?;
                    self.write_row(&cells, out)?;
                }
            }
            Ok(())
        })
    }

    pub fn finish(mut self, out: &mut Destination) -> Result<()> {
        self.write_buffered(out)?;
        match self.screen {
            Some(screen) if !self.left_out.is_empty() => out.text(
                &(wrap_lines(&format!("(no room for {})", self.left_out.join(", ")), screen).join("\n")
                    + "\n"),
            ),
            _ => Ok(()),
        }
    }

    fn write_buffered(&mut self, out: &mut Destination) -> Result<()> {
        let Some(mut buffered) = self.buffered.take().filter(|_| !self.numeric.is_empty()) else {
            return Ok(());
        };
        self.widths = widths(&buffered);
        if let Some(screen) = self.screen.filter(|&screen| total(&self.widths) > screen) {
            self.fit(&mut buffered, screen);
        }
        buffered.insert(1, self.widths.iter().map(|&width| "-".repeat(width)).collect());
        buffered.iter().try_for_each(|cells| self.write_row(cells, out))
    }

    /// Makes the table fit the screen. It breaks the headings, drops the last columns if it must, and narrows the
    /// widest.
    fn fit(&mut self, buffered: &mut [Vec<String>], screen: usize) {
        let names = buffered[0].clone();
        for name in &mut buffered[0] {
            *name = name.replacen('_', "_\n", 1);
        }
        self.widths = widths(buffered);
        let narrowed =
            |widths: &[usize], most: usize| widths.iter().map(|&width| width.min(most)).collect::<Vec<_>>();
        while self.widths.len() > 1 && total(&narrowed(&self.widths, MIN_WRAP_WIDTH)) > screen {
            self.widths.pop();
        }
        let most =
            (1..=screen).rev().find(|&most| total(&narrowed(&self.widths, most)) <= screen).unwrap_or(1);
        self.widths = narrowed(&self.widths, most);
        self.left_out = names[self.widths.len()..].to_vec();
    }

    /// Writes one row. A cell with several lines, such as a query plan, makes the row taller.
    fn write_row(&self, cells: &[String], out: &mut Destination) -> Result<()> {
        let wrap_width =
            |width: usize| if self.screen.is_some() { width.max(MIN_WRAP_WIDTH) } else { usize::MAX };
        let columns: Vec<Vec<&str>> = cells
            .iter()
            .zip(&self.widths)
            .map(|(cell, &width)| wrap_lines(cell, wrap_width(width)))
            .collect();
        for row in 0..columns.iter().map(Vec::len).fold(1, usize::max) {
            let mut line = String::new();
            for ((lines, &width), &numeric) in columns.iter().zip(&self.widths).zip(&self.numeric) {
                let cell = lines.get(row).copied().unwrap_or("");
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if numeric { [&padding, cell, GAP] } else { [cell, &padding, GAP] });
            }
            out.text(line.trim_end())?;
            out.text("\n")?;
        }
        Ok(())
    }
}

fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let of_column = |column: usize| {
        rows.iter()
            .flat_map(|cells| cells[column].lines())
            .map(str::width)
            .max()
            .unwrap_or(0)
            .min(MAX_COLUMN_WIDTH)
    };
    (0..rows[0].len()).map(of_column).collect()
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1)
}

/// Splits text into its lines, and wraps those that are wider than `width`, at a space where possible.
fn wrap_lines(text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        while rest.len() > width {
            let mut used = 0;
            let too_far = rest.char_indices().find(|&(at, letter)| {
                used += letter.width().unwrap_or(0);
                used > width && at > 0
            });
            let Some((end, _)) = too_far else { break };
            let (line, later) =
                rest.split_at(rest[..end].rfind(' ').filter(|&space| space > 0).unwrap_or(end));
            lines.push(line);
            rest = later.trim_start();
        }
        lines.push(rest);
    }
    lines
}

fn shown(cell: &str) -> String {
    printable(cell).replace('\t', " ")
}
