//! This module writes rows as a text table with aligned columns.
//!
//! The column widths are measured on the first rows, and later rows are streamed with those widths. On a terminal, a
//! table that is too wide has its cells wrapped. If that is not enough, the last columns are left out, and a note under
//! the table names them. [`labelled_row`] pads a row by the same rules, for the lists that have fixed widths.

use std::borrow::Cow;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use unicode_width::UnicodeWidthStr;

use super::text;
use crate::Result;
use crate::columns::BATCH_BYTES;
use crate::output::Destination;
use crate::output::terminal::{printable, wrapping};

/// The widths come from this many rows, so that a long result can stream.
const MEASURED_ROWS: usize = 1000;
const GAP: &str = "  ";
/// To fit a screen, cells are wrapped to no less than this width. Beyond that, columns are left out.
const MIN_WRAP_WIDTH: usize = 22;

/// No column is padded to more than this, so that one huge cell does not make every row as long.
const MAX_COLUMN_WIDTH: usize = 1000;

/// A streaming writer of a table with a heading.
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
        let Some(screen) = self.screen.filter(|_| !self.left_out.is_empty()) else { return Ok(()) };
        let note = format!("(no room for {})\n", self.left_out.join(", "));
        out.text(&textwrap::fill(&note, wrapping(screen)))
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

    fn write_row(&self, cells: &[String], out: &mut Destination) -> Result<()> {
        let mut padded = Vec::with_capacity(self.widths.len());
        for ((text, &width), &is_right_aligned) in cells.iter().zip(&self.widths).zip(&self.numeric) {
            let wrap = |line| textwrap::wrap(line, wrapping(width.max(MIN_WRAP_WIDTH)));
            let lines =
                if self.screen.is_some() { text.lines().flat_map(wrap).collect() } else { lines(text) };
            padded.push(Cell { lines, width, is_right_aligned });
        }
        out.text(&row_text(&padded, GAP))
    }
}

/// The lines of one cell, and the width to which they are padded. A line that is wider is not cut.
struct Cell<'a> {
    lines: Vec<Cow<'a, str>>,
    width: usize,
    is_right_aligned: bool,
}

fn lines(text: &str) -> Vec<Cow<'_, str>> {
    text.lines().map(Cow::Borrowed).collect()
}

/// Sets cells side by side. A cell with several lines, such as a query plan, makes the row taller.
fn row_text(cells: &[Cell<'_>], gap: &str) -> String {
    let mut text = String::new();
    for index in 0..cells.iter().map(|cell| cell.lines.len()).fold(1, usize::max) {
        let start = text.len();
        for cell in cells {
            let line: &str = cell.lines.get(index).map_or("", |line| line);
            let padding = " ".repeat(cell.width.saturating_sub(line.width()));
            text.extend(if cell.is_right_aligned { [&padding, line, gap] } else { [line, &padding, gap] });
        }
        text.truncate(start + text[start..].trim_end().len());
        text.push('\n');
    }
    text
}

/// Formats one row of a list that has no heading. The label is padded to `label_width`, and each value is right-aligned
/// in `value_width`, which is 0 for prose.
pub fn labelled_row(
    label: &str,
    label_width: usize,
    values: &[impl AsRef<str>],
    value_width: usize,
) -> String {
    let mut cells = vec![Cell { lines: lines(label), width: label_width, is_right_aligned: false }];
    for value in values {
        cells.push(Cell { lines: lines(value.as_ref()), width: value_width, is_right_aligned: true });
    }
    row_text(&cells, " ")
}

fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let column_width = |column: usize| {
        let lines = rows.iter().flat_map(|cells| cells[column].lines());
        lines.map(str::width).max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
    };
    (0..rows[0].len()).map(column_width).collect()
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1)
}

fn shown(cell: &str) -> String {
    printable(cell).replace('\t', " ")
}
