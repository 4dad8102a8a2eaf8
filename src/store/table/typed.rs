//! This module reads a user's own table into Arrow columns, each of the type that its cells show.
//!
//! A column of numbers must not become text unnoticed, because `950` then sorts above `1810`. So a
//! column that is nearly numbers, or that can be read in two ways, is an error that names the cell.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, NullArray, RecordBatch,
    StringArray, StringBuilder,
};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Date32Type, TimeUnit};
use chrono::NaiveDate;

use super::file::CsvFile;
use super::first_row::{is_evident_heading, is_made_of_heading_words, value_among};
use super::layout::{SAMPLE_ROWS, TableLayout, is_labelled_note, is_usual_column};
use super::row::TableRow;
use super::serial_dates;
use super::totals::{RowKind, Totals, words};
use super::values::{
    CellDate, CellNumber, is_code, is_grouped_number, is_missing_number, is_number_or_date,
    is_number_with_unit,
};
use crate::{Error, Result};

/// The most bytes of text that the files of one table may have together.
const MAX_BYTES: usize = 64 << 20;
/// The most cells of one table. Short rows below a wide heading take far more memory than text.
const MAX_CELLS: usize = MAX_BYTES;
const AS_TEXT: &str = "to keep the column as text, put quotes around its numbers";
/// Words in the name of a column whose values are labels, though they look like numbers.
const LABEL_COLUMNS: [&str; 7] = ["round", "rd", "board", "rnd", "runde", "id", "code"];

/// Returns the names in the heading of a file, in lower case.
pub fn column_names(path: &Path) -> Result<Vec<String>> {
    let file = CsvFile::read(path)?;
    let layout = TableLayout::by_shape(file.text()).map_err(|error| file.error(error))?;
    Ok(layout.names.iter().map(|name| name.to_lowercase()).collect())
}

/// A user's table, with a type for each column.
#[derive(Debug)]
pub struct TypedTable {
    pub rows: RecordBatch,
    /// Whether the row that names the columns has only plain words, and so may really be the first row of data.
    pub heading_may_be_data: bool,
}

/// Reads files that have the same columns into one table. The columns are named in lower case. If `names` is
/// given, the files need no heading.
pub fn read_typed(paths: &[PathBuf], names: Option<&[String]>) -> Result<TypedTable> {
    let mut table = UntypedTable::default();
    let mut bytes = 0;
    for (index, path) in paths.iter().enumerate() {
        let file = CsvFile::read(path)?;
        bytes += file.text().len();
        if bytes > MAX_BYTES {
            return Err(file.error(format!("the files of the table have more than {} MiB", MAX_BYTES >> 20)));
        }
        table.append(&file, index, names)?;
    }
    let mut columns = Vec::new();
    for mut column in table.columns {
        let array = column.typed().map_err(|BadCell { row, reason }| {
            let (file, line) = table.sources[row];
            Error::input(format!("{}:{line}", paths[file].display()), reason)
        })?;
        columns.push((column.name, array, true));
    }
    // Several files that begin with the same row show it to be their heading.
    let heading_may_be_data = table.heading_may_be_data && paths.len() == 1;
    Ok(TypedTable { rows: RecordBatch::try_from_iter_with_nullable(columns)?, heading_may_be_data })
}

/// The cells of all files as text, before the types of the columns are inferred.
#[derive(Default)]
struct UntypedTable {
    columns: Vec<TextColumn>,
    /// The index of the file and the line of each row.
    sources: Vec<(usize, u64)>,
    heading_may_be_data: bool,
}

struct TextColumn {
    name: String,
    cells: StringBuilder,
    /// Whether the column has a number or a date without quotes. If it has none, the writer may have meant text.
    has_bare_number: bool,
    /// Whether the first file is delimited by semicolons, as spreadsheets write it in countries where `1.810` is a
    /// whole number.
    has_semicolons: bool,
}

struct BadCell {
    row: usize,
    reason: String,
}

impl UntypedTable {
    fn append(&mut self, file: &CsvFile<'_>, file_index: usize, names: Option<&[String]>) -> Result<()> {
        let layout = match names {
            Some(names) => TableLayout::with_names(file.text(), names),
            None => self.layout_by_heading(file)?,
        };
        let order = self.columns_in(&layout).map_err(|reason| file.error(reason))?;
        let mut totals = Totals::new(&layout.names);
        let mut follows_totals = false;
        // This is the line of a note that no row of data has followed yet.
        let mut note_line = None;
        let mut rows = file.rows(file.reader(&layout)).peekable();
        while let Some(row) = rows.next() {
            let (row, is_last) = (row?, rows.peek().is_none());
            // Dashes alone under the heading rule it off, or say that the columns have no units.
            let is_rule = row.cells.texts().all(|cell| cell.trim_matches(['-', ' ']).is_empty());
            if row.line == layout.line && layout.names.len() > 1 && is_rule {
                continue;
            }
            match totals.classify(&row.cells, is_last) {
                RowKind::Summary => {
                    follows_totals = true;
                    continue;
                }
                RowKind::Ambiguous => {
                    let reason = "this may be a row of totals, as its numbers sum up the rows above; \
                                  delete it, or make it the first row if it is data";
                    return Err(file.error_at(row.line, reason));
                }
                RowKind::Doubtful if is_last => {
                    let reason = "this looks like a row of totals, but its numbers are not those of the rows \
                                  above; delete it, or move it up if it is data";
                    return Err(file.error_at(row.line, reason));
                }
                RowKind::Doubtful | RowKind::Data => {}
            }
            if names.is_none() && row.line == layout.line && may_be_heading(&row, &layout) {
                let reason = "this looks like the heading; put an empty line between it and a title, \
                              or move it down if it is data";
                return Err(file.error_at(row.line, reason));
            }
            let has_only_column_names = || row.cells.texts().all(|cell| is_made_of_heading_words(&cell));
            if names.is_some() && row.line == layout.line && layout.names.len() > 1 && has_only_column_names()
            {
                let reason = "this looks like a heading; give the table no names of columns, or move this row down \
                              if it is data";
                return Err(file.error_at(row.line, reason));
            }
            if is_last && row.follows_gap && row.cells.width() == 1 && layout.names.len() > 1 {
                let reason = "this looks like a note below the table; delete it, or the empty row above it";
                return Err(file.error_at(row.line, reason));
            }
            let is_lone_cell = row.cells.width() == 1 && layout.names.len() > 1;
            if !is_lone_cell && !is_labelled_note(&row) {
                note_line = None;
            } else if follows_totals || (is_lone_cell && row.cells.text(0).contains(": ")) {
                note_line = note_line.or(Some(row.line));
            }
            follows_totals = false;
            if self.sources.len() * order.len() > MAX_CELLS {
                return Err(file.error(format!("the table has more than the limit of {MAX_CELLS} cells")));
            }
            self.push(&row, &order);
            self.sources.push((file_index, row.line));
        }
        if let Some(line) = note_line {
            let reason = "this looks like a note below the table; delete it, or move it up if it is data";
            return Err(file.error_at(line, reason));
        }
        Ok(())
    }

    /// Returns the layout of a file that must have a heading. Fails if its first row is data.
    fn layout_by_heading(&mut self, file: &CsvFile<'_>) -> Result<TableLayout> {
        let layout = TableLayout::by_shape(file.text()).map_err(|error| file.error(error))?;
        if layout.names.is_empty() {
            return Err(file.error_at(layout.line - 1, "the heading cannot be read"));
        }
        let rows: Vec<TableRow> =
            file.rows(file.reader(&layout)).map_while(Result::ok).take(SAMPLE_ROWS).collect();
        self.heading_may_be_data = !is_evident_heading(&layout.names, &rows);
        let Some(value) = value_among(&layout.names, &rows) else { return Ok(layout) };
        let value: String = value.chars().take(80).collect();
        let reason = format!(
            "the table needs a heading, and {value:?} looks like a value; add a row that names the columns, or \
             name them as in --table \"t(name,team)=FILE\". If this row is the heading, give its cells as those names"
        );
        Err(file.error_at(layout.line - 1, reason))
    }

    /// Returns the index that each of the table's columns has in a file. The first file says which columns there are.
    fn columns_in(&mut self, layout: &TableLayout) -> Result<Vec<usize>, String> {
        let mut names: Vec<String> = Vec::new();
        for (index, written) in layout.names.iter().enumerate() {
            let name = written.to_lowercase();
            if name.is_empty() {
                names.push(format!("column_{}", index + 1));
            } else if names.contains(&name) {
                names.push(format!("{name}_{}", index + 1));
            } else {
                names.push(name);
            }
        }
        if self.columns.is_empty() {
            let column = |name: &String| TextColumn {
                name: name.clone(),
                cells: StringBuilder::new(),
                has_bare_number: false,
                has_semicolons: false,
            };
            self.columns = names.iter().map(column).collect();
        }
        for column in &mut self.columns {
            column.has_semicolons |= layout.delimiter == b';';
        }
        let position = |column: &TextColumn| names.iter().position(|name| *name == column.name);
        let order: Option<Vec<usize>> = self.columns.iter().map(position).collect();
        order.filter(|order| order.len() == names.len()).ok_or_else(|| {
            let first: Vec<&str> = self.columns.iter().map(|column| &*column.name).collect();
            format!("it has the columns {}, but the first file has {}", names.join(", "), first.join(", "))
        })
    }

    fn push(&mut self, row: &TableRow, order: &[usize]) {
        for (column, &index) in self.columns.iter_mut().zip(order) {
            let cell = row.cells.text(index);
            let is_bare = !row.cells.is_quoted(index);
            column.has_bare_number = column.has_bare_number || (is_bare && is_number_or_date(&cell));
            // R puts quotes around all text, and writes a bare NA where there is none.
            let is_missing_in_r =
                is_bare && cell == "NA" && row.text.contains(&b'"') && row.cells.is_quoted(0);
            if cell.is_empty() || is_missing_in_r {
                column.cells.append_null();
            } else {
                column.cells.append_value(cell);
            }
        }
    }
}

/// Whether the first row names a column where the line above it, which was taken for the heading, does not.
fn may_be_heading(row: &TableRow, layout: &TableLayout) -> bool {
    row.cells.texts().any(|cell| cell.eq_ignore_ascii_case("name"))
        && !layout.names.iter().any(|name| is_usual_column(name))
}

impl TextColumn {
    /// Converts the column to the first type that fits all its cells: number, date, boolean, timestamp or text.
    fn typed(&mut self) -> Result<ArrayRef, BadCell> {
        let text = self.cells.finish();
        let values = || text.iter().map(|cell| cell.filter(|cell| !is_missing_number(cell)));
        if text.null_count() == text.len() {
            return Ok(Arc::new(NullArray::new(text.len())));
        }
        if values().all(|value| value.is_none()) {
            return Ok(Arc::new(text));
        }
        let values: StringArray = values().collect();
        if self.has_labels(&values) {
            return Ok(Arc::new(values));
        }
        if let Some(array) = self.serial_dates(&values)? {
            return Ok(array);
        }
        if let Some(array) = self.numbers(&values)? {
            return Ok(array);
        }
        if let Some(array) =
            self.dates(&values)?.or_else(|| booleans(&values)).or_else(|| timestamps(&values))
        {
            return Ok(array);
        }
        self.refuse_near_numbers(&values)?;
        Ok(Arc::new(text))
    }

    /// Whether the cells look like numbers, but would lose their meaning as such: the id `007`, or the
    /// round `4.10`, which is not `4.1`.
    fn has_labels(&self, values: &StringArray) -> bool {
        let cells = || values.iter().flatten();
        if cells().all(is_digits) {
            return cells().any(|cell| cell.len() > 1 && cell.starts_with('0'));
        }
        if !words(&self.name).iter().any(|word| LABEL_COLUMNS.contains(&word.as_str())) {
            return false;
        }
        let mut spellings = HashMap::new();
        let mut has_two_spellings = false;
        for cell in cells() {
            let Some(number) = CellNumber::parse(cell) else { return false };
            has_two_spellings |= *spellings.entry(number.to_float().to_bits()).or_insert(cell) != cell;
        }
        has_two_spellings
    }

    /// Reads a column of dates in which some or all are a spreadsheet's numbers of days.
    fn serial_dates(&self, values: &StringArray) -> Result<Option<ArrayRef>, BadCell> {
        match serial_dates::spelled_out(&self.name, values) {
            Ok(Some(spelled)) => Ok(self.dates(&spelled)?.or_else(|| timestamps(&spelled))),
            Ok(None) => Ok(None),
            Err(row) => {
                let reason = "may be a year, or a spreadsheet's number of a day; write dates as 2024-01-31";
                Err(self.bad_cell(values, row, reason))
            }
        }
    }

    /// Reads the column as integers or floats. Returns `None` if a cell is no number, and fails if a point may separate
    /// thousands.
    fn numbers(&self, values: &StringArray) -> Result<Option<ArrayRef>, BadCell> {
        let Some(numbers) = parse_all(values, CellNumber::parse) else { return Ok(None) };
        let integer = |number: &Option<CellNumber>| match number {
            Some(CellNumber::Integer(integer)) => Some(Some(*integer)),
            Some(CellNumber::Float(_)) => None,
            None => Some(None),
        };
        if let Some(integers) = numbers.iter().map(integer).collect::<Option<Int64Array>>() {
            return Ok(Some(Arc::new(integers)));
        }
        let has_thousands = |cell: &str| {
            let (whole, rest) = cell.trim_start_matches('-').split_once('.').unwrap_or_default();
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
        };
        let has_hundreds =
            numbers.iter().any(|number| matches!(number, Some(CellNumber::Integer(100..1000))));
        if (self.has_semicolons || has_hundreds)
            && values.iter().flatten().all(|cell| has_thousands(cell) || !cell.contains('.'))
            && let Some(row) = find(values, has_thousands)
        {
            return Err(self.bad_cell(values, row, "can be read in two ways; write numbers as 1810 or 1.81"));
        }
        let floats: Float64Array = numbers.iter().map(|number| number.map(CellNumber::to_float)).collect();
        Ok(Some(Arc::new(floats)))
    }

    /// Reads the column as dates, or returns `None` if a cell is no date. One date such as `31/01/2024` shows the order
    /// of day and month for its whole column.
    fn dates(&self, values: &StringArray) -> Result<Option<ArrayRef>, BadCell> {
        let Some(dates) = parse_all(values, CellDate::parse) else { return Ok(None) };
        let read = |order: fn(CellDate) -> Option<NaiveDate>| -> Option<Date32Array> {
            let days = |date: CellDate| Some(Some(Date32Type::from_naive_date(order(date)?)));
            dates.iter().map(|date| date.map_or(Some(None), days)).collect()
        };
        let doubtful =
            dates.iter().position(|date| date.is_some_and(|date| date.day_first != date.month_first));
        match (read(|date| date.day_first), read(|date| date.month_first), doubtful) {
            (Some(array), None, _) | (None, Some(array), _) | (Some(array), _, None) => {
                Ok(Some(Arc::new(array)))
            }
            (_, _, row) => {
                let reason = "may have the day or the month first; write dates as 2024-01-31";
                Err(self.bad_cell(values, row.unwrap_or(0), reason))
            }
        }
    }

    /// Fails for a column that would be taken for numbers, but for some cells or for their notation.
    fn refuse_near_numbers(&self, values: &StringArray) -> Result<(), BadCell> {
        let is_plain = |cell: &str| CellNumber::parse(cell).is_some();
        let is_grouped = |cell: &str| !is_plain(cell) && !is_digits(cell) && is_grouped_number(cell);
        let cells = || values.iter().flatten();
        if cells().all(|cell| is_plain(cell) || is_grouped(cell))
            && let Some(row) = find(values, is_grouped)
        {
            return Err(self.bad_cell(values, row, "can be read in two ways; write numbers as 1234.5"));
        }
        let numbers = cells().filter(|cell| is_plain(cell) || is_grouped(cell) || is_number_with_unit(cell));
        if self.has_bare_number
            && !cells().any(is_code)
            && 2 * numbers.count() >= cells().count()
            && let Some(row) = find(values, |cell| !is_plain(cell) && !is_digits(cell))
        {
            return Err(self.bad_cell(values, row, &format!("is not a plain number; mend it or, {AS_TEXT}")));
        }
        Ok(())
    }

    fn bad_cell(&self, values: &StringArray, row: usize, reason: &str) -> BadCell {
        let cell: String = values.value(row).chars().take(80).collect();
        BadCell { row, reason: format!("{cell:?} in the column {:?} {reason}", self.name) }
    }
}

/// Returns the values of a column, if `parse` reads every one that is not null.
fn parse_all<T>(values: &StringArray, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
    values.iter().map(|cell| cell.map_or(Some(None), |cell| parse(cell).map(Some))).collect()
}

fn is_digits(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn find(values: &StringArray, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
    values.iter().position(|cell| cell.is_some_and(&is_wanted))
}

fn booleans(values: &StringArray) -> Option<ArrayRef> {
    let booleans = parse_all(values, |cell| cell.to_ascii_lowercase().parse::<bool>().ok())?;
    Some(Arc::new(BooleanArray::from(booleans)))
}

/// Reads ISO 8601, in the coarsest unit that loses nothing.
fn timestamps(values: &StringArray) -> Option<ArrayRef> {
    let decimals = |cell: &str| {
        cell.split_once('.').map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count())
    };
    let unit = match values.iter().flatten().map(decimals).max()? {
        0 => TimeUnit::Second,
        1..=3 => TimeUnit::Millisecond,
        4..=6 => TimeUnit::Microsecond,
        _ => TimeUnit::Nanosecond,
    };
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    cast_with_options(values, &DataType::Timestamp(unit, None), &strict).ok()
}
