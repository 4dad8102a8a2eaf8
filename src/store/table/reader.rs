//! This module reads the rows below a table's heading.
//!
//! Files that were concatenated repeat their heading, perhaps with the columns in another order. The reader skips such
//! a heading, and gives every row in the order of the first one.

use std::io::{self, Read};

use super::layout::TableLayout;
use super::row::{Cells, RowDefect, RowSplitter, TableRow};

pub struct TableReader<R> {
    rows: RowSplitter<R>,
    names: Vec<String>,
    /// For each column of the first heading, this holds its index in the latest repeated heading. It is `None` while
    /// the order is the same.
    order: Option<Vec<usize>>,
    /// Whether an earlier row had fewer cells than the heading, as when the writer leaves out empty cells at the end.
    has_short_rows: bool,
}

impl<R: Read> TableReader<R> {
    /// `rows` is the text from the offset `layout.start` on, with `\n` as its line end.
    pub fn new(rows: R, layout: &TableLayout) -> TableReader<R> {
        TableReader {
            rows: RowSplitter::new(rows, layout.delimiter, layout.line),
            names: layout.names.clone(),
            order: None,
            has_short_rows: false,
        }
    }

    /// Makes the reader pass over lines that begin with `#`.
    pub fn skipping_comments(mut self) -> TableReader<R> {
        self.rows.skips_comments = true;
        self
    }

    /// Returns the next row, with its cells in the order of the heading. An input that is cut off gives its last,
    /// partial row with a defect, and then its error.
    pub fn next_row(&mut self) -> io::Result<Option<TableRow>> {
        while let Some(mut row) = self.rows.next_row()? {
            if self.names.is_empty() {
                return Ok(Some(row));
            }
            if self.is_heading(&row.cells) {
                self.order = self.order_in(&row)?;
                continue;
            }
            if row.swallows_rows(self.rows.delimiter, self.names.len()) {
                row.defect = Some(RowDefect::StrayQuote);
                return Ok(Some(row));
            }
            if row.defect.is_none() && row.has_ditto_marks(self.rows.delimiter, self.names.len()) {
                row.defect = Some(RowDefect::DittoMarks);
            }
            let width = row.cells.width();
            if row.defect.is_none() && row.cells.len() < self.names.len() {
                if !row.has_line_end && !self.has_short_rows {
                    row.defect =
                        Some(RowDefect::ShortAtEnd { cells: row.cells.len(), heading: self.names.len() });
                }
                self.has_short_rows = true;
            }
            if width > self.names.len() {
                row.defect = Some(RowDefect::WiderThanHeading { cells: width, heading: self.names.len() });
            } else if let Some(order) = &self.order {
                row.cells = row.cells.select(order.iter().copied());
            }
            return Ok(Some(row));
        }
        Ok(None)
    }

    /// Returns whether the row repeats the heading, which it does if it has most of the columns' names.
    fn is_heading(&self, cells: &Cells) -> bool {
        let is_name = |&column: &usize| {
            let cell = cells.bytes(column);
            !cell.is_empty() && self.names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(cell))
        };
        // Nearly every row is ruled out by its first cells.
        if !(0..2).any(|column| is_name(&column)) {
            return false;
        }
        let named = self.names.iter().filter(|name| !name.is_empty());
        // A table of scores between players has their names both in its heading and in its rows.
        let is_only_names =
            || (0..cells.len()).all(|column| is_name(&column) || cells.bytes(column).is_empty());
        let is_present = |name: &&String| {
            (0..cells.len()).any(|column| name.as_bytes().eq_ignore_ascii_case(cells.bytes(column)))
        };
        let found = named.clone().filter(is_present).count();
        2 * found > named.count() && (found > 2 || is_only_names())
    }

    /// Returns the index in a repeated heading of each column of the first, or `None` if the order is the same. Fails
    /// if the columns differ.
    fn order_in(&self, heading: &TableRow) -> io::Result<Option<Vec<usize>>> {
        let cells = &heading.cells;
        let is_at = |name: &str, column: usize| name.as_bytes().eq_ignore_ascii_case(cells.bytes(column));
        let position = |(own, name): (usize, &String)| {
            if is_at(name, own) { Some(own) } else { (0..cells.len()).find(|&column| is_at(name, column)) }
        };
        let order: Option<Vec<usize>> = self.names.iter().enumerate().map(position).collect();
        match order.filter(|_| cells.width() <= self.names.len()) {
            Some(order) if order.iter().copied().eq(0..order.len()) => Ok(None),
            Some(order) => Ok(Some(order)),
            None => Err(io::Error::other(format!(
                "line {} is the heading of a table with other columns; give each table a file of its own",
                heading.line
            ))),
        }
    }
}
