//! This module reads a table that is small enough to be held in memory, such as a list of renames.
//!
//! Any malformed row is an error here, and names its file and line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use plyscan_engine::encoding::read_text_file;

use super::layout::TableLayout;
use super::reader::TableReader;
use super::row::TableRow;
use crate::{Error, Result};

/// Returns whether a file is Parquet, and so not text.
pub fn is_parquet(path: &Path) -> Result<bool> {
    let mut mark = Vec::new();
    // A pipe can be read only once.
    if path.is_file() {
        File::open(path).and_then(|file| file.take(4).read_to_end(&mut mark)).map_err(Error::at(path))?;
    }
    Ok(mark == b"PAR1")
}

pub struct CsvFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> CsvFile<'a> {
    /// Reads the whole file, and refuses one that is not text. The path `-` is standard input.
    pub fn read(path: &'a Path) -> Result<CsvFile<'a>> {
        let file = CsvFile { path, text: read_text_file(path)? };
        if file.text.starts_with("PK\x03\x04") {
            return Err(file.error("this is a workbook or a zip archive; save the table as CSV"));
        }
        if file.text.starts_with("ARROW1\0") {
            return Err(file.error("this is an Arrow or Feather file; save the table as Parquet or CSV"));
        }
        let first_line = file.text.lines().next().unwrap_or("");
        if first_line.contains(|sign: char| sign.is_ascii_control() && !matches!(sign, '\t' | '\x1b')) {
            return Err(file.error("this is not text in UTF-8; unpack it, or save the table as CSV in UTF-8"));
        }
        Ok(file)
    }

    pub fn text(&self) -> &[u8] {
        self.text.as_bytes()
    }

    pub(super) fn reader(&self, layout: &TableLayout) -> TableReader<&[u8]> {
        TableReader::new(&self.text()[layout.start..], layout)
    }

    /// Returns the rows of a table in which a line that begins with `#` is a comment.
    pub fn rows_without_comments(&self, layout: &TableLayout) -> impl Iterator<Item = Result<TableRow>> {
        self.rows(self.reader(layout).skipping_comments())
    }

    /// Returns the rows of `reader`. A row with a defect is an error.
    pub(super) fn rows(&self, mut reader: TableReader<&[u8]>) -> impl Iterator<Item = Result<TableRow>> {
        std::iter::from_fn(move || match reader.next_row() {
            Ok(Some(TableRow { line, defect: Some(defect), .. })) => Some(Err(self.error_at(line, defect))),
            Ok(row) => row.map(Ok),
            Err(error) => Some(Err(self.error(error))),
        })
    }

    pub fn error(&self, reason: impl Display) -> Error {
        Error::input(self.path.display(), reason)
    }

    pub fn error_at(&self, line: u64, reason: impl Display) -> Error {
        Error::input(format!("{}:{line}", self.path.display()), reason)
    }
}
