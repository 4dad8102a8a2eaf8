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
                let mut parts = text.split(|&byte| byte == b'"');
                let is_spaced = |part: &[u8]| memchr::memmem::find(part, &[delimiter, b' ']).is_some();
                let may_have_space =
                    parts.next().is_some_and(is_spaced) || parts.next_back().is_some_and(is_spaced);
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
        let unbracketed = without_bracketed_text(cell);
        // Only the closing bracket is left of a cell that is one list.
        if unbracketed.trim_ascii() == b"]" {
            return false;
        }
        if lies_between_ditto_marks(cell, delimiters.byte) {
            return true;
        }
        let count_cells =
            |line: Option<&[u8]>| delimiters.count_cells(&without_bracketed_text(line.unwrap_or(b"")));
        // The last line of a first cell always makes a whole row, so there the first line must show it. Otherwise the
        // cells that follow this one are on its last line.
        let (within, following) = match column {
            0 => (count_cells(lines(cell).next()), 0),
            _ => (count_cells(lines(cell).next_back()), self.cells.len() - column - 1),
        };
        // The rows of a table may lack their empty last cells, as this one may.
        let cells = within + following;
        let last_line = lines(cell).next_back().unwrap_or(b"");
        if cells > 1
            && (cells == width || cells == self.cells.len())
            && self.words_for_numbers(last_line, column, delimiters.byte) < 2
        {
            return true;
        }
        // That line may also be a shorter row, or no row at all. Then the whole rows above it must show it.
        let is_row = |line: &&[u8]| {
            delimiters.count_cells(line) == width && self.words_for_numbers(line, column, delimiters.byte) < 2
        };
        let rows: Vec<&[u8]> = lines(&unbracketed).skip(1).filter(is_row).take(2).collect();
        match rows[..] {
            [] => false,
            [row] => {
                within > 1 || (has_digit(row) && self.words_for_numbers(row, column, delimiters.byte) == 0)
            }
            _ => true,
        }
    }

    /// Counts the columns before `end` in which this row has a digit, but a line has a word without one.
    fn words_for_numbers(&self, line: &[u8], end: usize, delimiter: u8) -> usize {
        let is_word = |cell: &[u8]| cell.iter().any(u8::is_ascii_alphabetic) && !has_digit(cell);
        let cells = line.split(|&byte| byte == delimiter).take(end).enumerate();
        cells.filter(|&(column, cell)| has_digit(self.cells.untrimmed(column)) && is_word(cell)).count()
    }

    /// Returns whether two ditto marks in this row have made one cell of several, and so left the row too short.
    pub(super) fn has_ditto_marks(&self, delimiter: u8, width: usize) -> bool {
        let is_joined = |cell: &[u8]| {
            cell.iter().filter(|&&byte| byte != b' ').eq([&delimiter])
                || lies_between_ditto_marks(cell, delimiter)
        };
        self.cells.len() < width
            && (0..self.cells.len()).any(|column| is_joined(self.cells.untrimmed(column)))
    }
}

/// Returns whether both quotes of a cell would be whole cells by themselves, as a delimiter or a line end is next to each.
fn lies_between_ditto_marks(cell: &[u8], delimiter: u8) -> bool {
    let mut bytes = cell.iter().copied().filter(|&byte| byte != b' ');
    match (bytes.next(), bytes.next_back()) {
        (Some(b'\n'), Some(last)) => last == delimiter,
        (Some(first), Some(last)) => first == delimiter && (last == delimiter || last == b'\n'),
        _ => false,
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

fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Removes the text within each pair of square or curly brackets, as a delimiter in a tag or a comment of PGN separates
/// nothing. A bracket that is never closed hides nothing.
fn without_bracketed_text(text: &[u8]) -> Vec<u8> {
    // Each open bracket has the byte that closes it, and its offset in the text that is kept.
    let (mut kept, mut open_brackets) = (Vec::new(), Vec::new());
    for &byte in text {
        if byte == b'[' {
            open_brackets.push((b']', kept.len()));
        } else if byte == b'{' {
            open_brackets.push((b'}', kept.len()));
        } else if let Some((_, start)) = open_brackets.pop_if(|(closer, _)| *closer == byte) {
            kept.truncate(start);
        }
        kept.push(byte);
    }
    kept
}
