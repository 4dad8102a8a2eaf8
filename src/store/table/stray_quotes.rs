//! This module finds rows that a stray quote has joined into one.
//!
//! Two stray quotes, such as ditto marks, make one well-formed cell of all the text between them. They show only in that
//! a later line of that cell would be a whole row without them.

use serde::de::IgnoredAny;

use super::row::{RowDefect, TableRow};

impl TableRow {
    /// Returns whether a quote has joined several rows of a table with `width` columns into this one.
    pub(super) fn swallows_rows(&self, delimiter: u8, width: usize) -> bool {
        let text = self.text.trim_ascii_end();
        let Some(first_line_end) = memchr::memchr(b'\n', text) else { return false };
        let (first_line, rest) = (&text[..first_line_end], &text[first_line_end + 1..]);
        match self.defect {
            Some(RowDefect::OpenQuote | RowDefect::TooLong) => {
                // A cell of PGN with tags is meant to have many lines.
                let is_pgn = memchr::memmem::find(first_line, b"\"[").is_some();
                let delimiters = Delimiters { byte: delimiter, may_have_space: true };
                !is_pgn && lines(rest).any(|line| delimiters.count_cells(line) >= width)
            }
            Some(_) => false,
            None => {
                let unquoted = first_line.split(|&byte| byte == b'"').next().unwrap_or(first_line);
                let may_have_space = memchr::memmem::find(unquoted, &[delimiter, b' ']).is_some();
                let delimiters = Delimiters { byte: delimiter, may_have_space };
                width > 1
                    && (0..self.cells.len()).any(|column| self.has_row_within(column, delimiters, width))
            }
        }
    }

    /// Returns whether a later line of a cell would be a row, if the cell had no quotes.
    fn has_row_within(&self, column: usize, delimiters: Delimiters, width: usize) -> bool {
        let cell = self.cells.untrimmed(column);
        if !cell.contains(&b'\n') || serde_json::from_slice::<IgnoredAny>(cell).is_ok() {
            return false;
        }
        let cell = without_bracketed_text(cell);
        let mut counts: Vec<usize> = lines(&cell).map(|line| delimiters.count_cells(line)).collect();
        let (Some(last), Some(&first)) = (counts.pop(), counts.first()) else { return false };
        // The rows of a table may lack their empty last cells, as this one does.
        let is_row = |cells: usize| cells > 1 && (cells == width || cells == self.cells.len());
        // The last line of a first cell always makes a whole row, so there the first line must show it. Otherwise the
        // cells that follow this one are on its last line.
        let cells_on_outer_line = if column == 0 { first } else { last + self.cells.len() - column - 1 };
        is_row(cells_on_outer_line) || counts[1..].contains(&width)
    }
}

#[derive(Clone, Copy)]
struct Delimiters {
    byte: u8,
    /// Whether a space may follow a delimiter. Otherwise a comma or a semicolon before a space is taken for prose.
    may_have_space: bool,
}

impl Delimiters {
    fn count_cells(self, line: &[u8]) -> usize {
        let is_delimiter = |&at: &usize| self.may_have_space || line.get(at + 1) != Some(&b' ');
        1 + memchr::memchr_iter(self.byte, line).filter(is_delimiter).count()
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Removes the text of PGN's tags and comments, in which a delimiter separates nothing. That is all text in square or
/// curly brackets on one line, and a command such as `[%cal Ga1a2,Gb1b2]` even if it is wrapped.
fn without_bracketed_text(text: &[u8]) -> Vec<u8> {
    struct OpenBracket {
        closer: u8,
        /// The offset of the bracket in the text that is kept.
        start: usize,
        line: usize,
    }
    let (mut kept, mut open, mut line) = (Vec::new(), Vec::<OpenBracket>::new(), 0);
    for &byte in text {
        match byte {
            b'[' => open.push(OpenBracket { closer: b']', start: kept.len(), line }),
            b'{' => open.push(OpenBracket { closer: b'}', start: kept.len(), line }),
            b'\n' => line += 1,
            _ => {
                if let Some(bracket) = open.pop_if(|bracket| bracket.closer == byte)
                    && (bracket.line == line || kept[bracket.start..].starts_with(b"[%"))
                {
                    kept.truncate(bracket.start);
                }
            }
        }
        kept.push(byte);
    }
    kept
}
