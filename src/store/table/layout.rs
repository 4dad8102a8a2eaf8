//! This module finds a table's delimiter and its heading, from the first lines.
//!
//! A caller that knows the names of its columns finds the heading by them. For any other table the
//! shape of the rows decides, and a shape that can be read in two ways is an error.

use plyscan_engine::pgn::count_lines;

use super::row::{Cells, NO_DELIMITER, RowSplitter, TableRow};
use super::values::{CellNumber, is_missing_number, is_number_or_date};

/// The possible delimiters, in order of preference. Names are full of commas, so the comma comes last.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// The most lines of title and notes that may stand above a heading, or above a list of positions.
pub const TITLE_LINES: usize = 50;
/// The number of rows from which the shape of a table is inferred.
pub(super) const SAMPLE_ROWS: usize = 2 * TITLE_LINES;
/// Words that name a column far more often than they are a value or a title.
const USUAL_COLUMNS: [&str; 4] = ["name", "player", "opponent", "id"];

/// The names of a table's columns, its delimiter, and where its rows begin.
#[derive(Clone, Debug)]
pub struct TableLayout {
    /// The cells of the heading, without empty ones at its end that head nothing. A table without a heading has none.
    pub names: Vec<String>,
    /// The offset of the first row below the heading.
    pub start: usize,
    /// The number of the line at `start`.
    pub(super) line: u64,
    pub(super) delimiter: u8,
}

#[derive(Debug, thiserror::Error)]
pub enum LayoutError {
    #[error("the file has no heading")]
    Empty,
    #[error(
        "line {0} may be a title, or the heading of one column whose values have commas; \
         put an empty line below a title, or quotes around such values"
    )]
    TitleOrColumn(u64),
}

impl TableLayout {
    /// Finds the first line in whose cells `find_columns` finds the columns that the caller needs. Returns those, and
    /// the layout of the table below that line.
    pub fn with_heading<C>(
        text: &[u8],
        find_columns: fn(&[String]) -> Option<C>,
    ) -> Option<(C, TableLayout)> {
        let is_heading = |names: &[String]| find_columns(names).is_some();
        let mut start = 0;
        for line in text.split_inclusive(|&byte| byte == b'\n').take(TITLE_LINES) {
            if let Some(layout) = TableLayout::with_heading_at(text, start, is_heading) {
                return Some((find_columns(&layout.names)?, layout));
            }
            start += line.len();
        }
        None
    }

    /// Returns the layout of the table below the line at the offset `start`, if `is_heading` accepts the cells of that
    /// line.
    pub fn with_heading_at(
        text: &[u8],
        start: usize,
        is_heading: impl Fn(&[String]) -> bool,
    ) -> Option<TableLayout> {
        let line = text[start..].split_inclusive(|&byte| byte == b'\n').next()?;
        let number = 1 + count_lines(&text[..start]);
        let heading = |delimiter: u8| {
            let row = sample(line, delimiter, number).pop()?;
            is_heading(&names(&row.cells)).then_some((row, delimiter))
        };
        // Of two delimiters that give as many cells, the later one wins.
        let headings = DELIMITERS.into_iter().rev().filter_map(heading);
        let (row, delimiter) = headings.max_by_key(|(row, _)| row.cells.len())?;
        let delimiter = if row.cells.len() == 1 { NO_DELIMITER } else { delimiter };
        Some(TableLayout::below(text, &row, delimiter))
    }

    /// Drops the names of the columns, so that a reader does not check the rows against the heading.
    pub fn without_names(self) -> TableLayout {
        TableLayout { names: Vec::new(), ..self }
    }

    /// Returns a layout with the same delimiter, whose first row is at the offset `start`.
    pub fn starting_at(self, text: &[u8], start: usize, names: Vec<String>) -> TableLayout {
        TableLayout { names, start, line: 1 + count_lines(&text[..start]), delimiter: self.delimiter }
    }

    /// Returns the layout of a table of several columns that has no heading.
    pub fn without_heading(text: &[u8]) -> TableLayout {
        let (delimiter, start) = stated_delimiter(text).unwrap_or_else(|| (likely_delimiter(text), 0));
        TableLayout { names: Vec::new(), start, line: 1 + count_lines(&text[..start]), delimiter }
    }

    /// Returns the layout of a table that has no heading, and whose columns the user has named.
    pub(super) fn with_names(text: &[u8], names: &[String]) -> TableLayout {
        let layout = TableLayout::without_heading(text);
        let delimiter = if names.len() == 1 { NO_DELIMITER } else { layout.delimiter };
        TableLayout { names: names.to_vec(), delimiter, ..layout }
    }

    /// Infers the layout of a table whose columns may have any names from the shape of its rows.
    pub(super) fn by_shape(text: &[u8]) -> Result<TableLayout, LayoutError> {
        let TableLayout { start, line, delimiter, .. } = TableLayout::without_heading(text);
        let rows = sample(&text[start..], delimiter, line);
        if let Some(heading) = heading_of_columns(&rows, delimiter)? {
            return Ok(TableLayout::below(text, heading, delimiter).with_unnamed_columns(text, heading));
        }
        let rows = sample(&text[start..], NO_DELIMITER, line);
        let heading = evident_heading(&rows, 1).or_else(|| rows.iter().find(|row| !is_comment(row)));
        Ok(TableLayout::below(text, heading.ok_or(LayoutError::Empty)?, NO_DELIMITER))
    }

    /// Adds the empty cells at the end of the heading, as far as values stand below them.
    fn with_unnamed_columns(mut self, text: &[u8], heading: &TableRow) -> TableLayout {
        let columns = heading.cells.len();
        let mut rows = RowSplitter::new(&text[self.start..], self.delimiter, self.line);
        while self.names.len() < columns
            && let Ok(Some(row)) = rows.next_row()
        {
            if row.cells.len() <= columns && row.cells.width() > self.names.len() {
                self.names.resize(row.cells.width(), String::new());
            }
        }
        self
    }

    /// Returns the layout of the table whose heading is the row `heading` of `text`.
    fn below(text: &[u8], heading: &TableRow, delimiter: u8) -> TableLayout {
        let line = heading.line + count_lines(heading.text.trim_ascii_end()) + 1;
        let start = memchr::memchr_iter(b'\n', text).nth(line as usize - 2).map_or(text.len(), |end| end + 1);
        let mut names = names(&heading.cells);
        // R's `write.table` begins each row with its number in quotes, and leaves that column out of the heading.
        let is_numbered =
            |row: &TableRow| row.cells.len() == heading.cells.len() + 1 && row.cells.is_quoted(0);
        let rows = sample(&text[start..], delimiter, line);
        let whole_rows = &rows[..rows.len().saturating_sub(1).max(1).min(rows.len())];
        if heading.cells.is_quoted(0)
            && rows.first().is_some_and(|row| row.cells.bytes(0).iter().all(u8::is_ascii_digit))
            && whole_rows.iter().all(is_numbered)
            && whole_rows.iter().any(|row| row.cells.width() > heading.cells.len())
        {
            names.insert(0, String::new());
        }
        TableLayout { names, start, line, delimiter }
    }
}

fn names(heading: &Cells) -> Vec<String> {
    heading.texts().take(heading.width()).map(String::from).collect()
}

/// Returns the first rows of `text`, whose first line has the number `line`.
fn sample(text: &[u8], delimiter: u8, line: u64) -> Vec<TableRow> {
    let mut splitter = RowSplitter::new(text, delimiter, line);
    // Reading from memory cannot fail.
    std::iter::from_fn(|| splitter.next_row().ok()?).take(SAMPLE_ROWS).collect()
}

/// Returns the delimiter of a first line such as `sep=;`, which Excel obeys, and the offset after that line.
fn stated_delimiter(text: &[u8]) -> Option<(u8, usize)> {
    match text {
        [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => Some((*delimiter, b"sep=;\n".len())),
        _ => None,
    }
}

/// Returns the delimiter that occurs in the largest share of the first rows.
fn likely_delimiter(text: &[u8]) -> u8 {
    let mut best = (b',', 0.0);
    for delimiter in DELIMITERS {
        let rows = sample(text, delimiter, 1);
        let share = share_with_delimiter(rows.iter().filter(|row| !is_comment(row)));
        if share > best.1 {
            best = (delimiter, share);
        }
    }
    best.0
}

fn share_with_delimiter<'a>(rows: impl Iterator<Item = &'a TableRow> + Clone) -> f64 {
    rows.clone().filter(|row| row.cells.len() > 1).count() as f64 / rows.count().max(1) as f64
}

/// Returns whether the row is a `#` comment. A first cell that is only `#` heads a column of ranks instead.
fn is_comment(row: &TableRow) -> bool {
    row.text.starts_with(b"#") && (row.cells.len() == 1 || row.cells.bytes(0) != b"#")
}

/// Whether the row is one such as `Date:,2024-03-01`.
pub(super) fn is_labelled_note(row: &TableRow) -> bool {
    row.cells.width() > 1 && row.cells.bytes(0).ends_with(b":") && !row.cells.bytes(1).ends_with(b":")
}

/// Returns the heading of a table of several columns, or `None` if the table has only one.
fn heading_of_columns(rows: &[TableRow], delimiter: u8) -> Result<Option<&TableRow>, LayoutError> {
    if let Some(heading) = heading_below_pairs(rows).or_else(|| evident_heading(rows, 2)) {
        return Ok(Some(heading));
    }
    let rows: Vec<&TableRow> = rows.iter().filter(|row| !is_comment(row)).collect();
    let Some(first_wide) = rows.iter().position(|row| row.cells.width() > 1) else { return Ok(None) };
    let heading = rows[first_wide];
    let Some(above) = first_wide.checked_sub(1).map(|index| rows[index]) else { return Ok(Some(heading)) };
    // A spreadsheet fills the row of a title with delimiters.
    if above.cells.len() > 1 {
        return Ok(Some(heading));
    }
    let names_column = |row: &&TableRow| {
        let text = row.cells.text(0);
        text.rsplit([' ', '_']).next().is_some_and(is_usual_column)
    };
    let is_mostly_wide = share_with_delimiter(rows[first_wide..].iter().copied()) > 0.5;
    if !is_mostly_wide || (delimiter == b',' && rows[..first_wide].iter().any(names_column)) {
        Ok(None)
    } else if heading.follows_gap || delimiter != b',' {
        Ok(Some(heading))
    } else {
        Err(LayoutError::TitleOrColumn(above.line))
    }
}

/// Finds a heading below title rows such as `Club,Riga` and `Season,2024`, which alone would pass for a table.
fn heading_below_pairs(rows: &[TableRow]) -> Option<&TableRow> {
    const MOST_PAIRS: usize = 4;
    let index = (1..rows.len().min(MOST_PAIRS + 1)).find(|&index| rows[index].follows_gap)?;
    let (row, above, below) = (&rows[index], &rows[..index], &rows[index + 1..]);
    let is_in_heading = |cell: &str| row.cells.texts().any(|name| name.eq_ignore_ascii_case(cell));
    let is_pair = |note: &TableRow| {
        note.cells.width() <= 2
            && !note
                .cells
                .texts()
                .any(|cell| is_usual_column(&cell) || (!cell.is_empty() && is_in_heading(&cell)))
    };
    // Two numbers, one below the other, are more likely the rows of another table.
    let numbers = above.iter().filter(|note| CellNumber::parse(&note.cells.text(1)).is_some()).count();
    let is_heading = row.cells.width() > 1
        && !is_comment(row)
        && !is_labelled_note(row)
        && has_usual_and_numeric_columns(&row.cells, below);
    (is_heading && numbers < 2 && above.iter().all(is_pair)).then_some(row)
}

/// Finds the first row of at least `columns` cells that reads as a heading, and has only a title or notes above it.
fn evident_heading(rows: &[TableRow], columns: usize) -> Option<&TableRow> {
    let is_evident = |&index: &usize| {
        let (row, above, below) = (&rows[index], &rows[..index], &rows[index + 1..]);
        let is_note = |note: &TableRow| {
            note.cells.width() < row.cells.width() || is_comment(note) || is_labelled_note(note)
        };
        // Some programs write an empty line after every row.
        let is_set_apart = row.follows_gap && !below.first().is_some_and(|next| next.follows_gap);
        let names_a_column = |column: usize| {
            is_usual_column(&row.cells.text(column)) || heads_numbers(&row.cells.text(column), below, column)
        };
        // An early row with a usual column name and a column of numbers is the heading even below a title that has as
        // many cells.
        let is_unmistakable = index <= 3 && has_usual_and_numeric_columns(&row.cells, below);
        row.cells.width() >= columns
            && !is_comment(row)
            && !is_labelled_note(row)
            && (is_set_apart || is_unmistakable || above.iter().all(is_note))
            && (0..row.cells.len()).any(names_a_column)
    };
    (0..rows.len().min(TITLE_LINES)).find(is_evident).map(|index| &rows[index])
}

fn has_usual_and_numeric_columns(heading: &Cells, below: &[TableRow]) -> bool {
    heading.texts().any(|cell| is_usual_column(&cell))
        && (0..heading.len()).any(|column| heads_numbers(&heading.text(column), below, column))
}

pub(super) fn is_usual_column(name: &str) -> bool {
    USUAL_COLUMNS.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// Returns whether `name` is a word, and the column below it has numbers or dates.
pub(super) fn heads_numbers(name: &str, below: &[TableRow], column: usize) -> bool {
    let mut values = below.iter().map(|row| row.cells.text(column)).filter(|cell| !is_missing_number(cell));
    !is_missing_number(name)
        && !is_number_or_date(name)
        && values.next().is_some_and(|first| is_number_or_date(&first))
}
