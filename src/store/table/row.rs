//! This module cuts the text of a table into rows and cells.
//!
//! This uses the parser of the `csv` crate directly, because that crate's own reader would hold a
//! row of any size, and would not keep the row's text for a reject.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use csv_core::ReadFieldResult;
use plyscan_engine::encoding::decode;
use plyscan_engine::pgn::{blank_prefix, count_lines, limits};

use super::formulas::unguard_formulas;
use super::values::begins_with_error_value;

/// The cells of one row, without their quotes.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    bytes: Vec<u8>,
    ends: Vec<CellEnd>,
    /// The columns that a short row lacked before its cells were put into another order.
    absent: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct CellEnd {
    offset: usize,
    is_quoted: bool,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether the row has a cell in this column, even an empty one.
    pub fn has(&self, column: usize) -> bool {
        column < self.len() && !self.absent.contains(&column)
    }

    pub fn push(&mut self, cell: &str) {
        self.bytes.extend(cell.as_bytes());
        self.ends.push(CellEnd { offset: self.bytes.len(), is_quoted: false });
    }

    /// Returns the cells as a line of CSV.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // Writing to memory cannot fail.
        let _ = writer.write_record((0..self.len()).map(|column| self.bytes(column)));
        writer.into_inner().unwrap_or_default()
    }

    /// Returns the memory that the cells take, in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.ends.len() * size_of::<CellEnd>()
    }

    /// Returns a cell without the spaces around it. A column that the row lacks gives an empty cell.
    pub fn bytes(&self, column: usize) -> &[u8] {
        let cell = self.untrimmed(column);
        cell[blank_prefix(cell)..].trim_ascii_end()
    }

    pub(super) fn untrimmed(&self, column: usize) -> &[u8] {
        let Some(end) = self.ends.get(column) else { return b"" };
        let start = if column == 0 { 0 } else { self.ends[column - 1].offset };
        &self.bytes[start..end.offset]
    }

    pub fn text(&self, column: usize) -> Cow<'_, str> {
        match decode(self.bytes(column)) {
            Cow::Borrowed(text) => Cow::Borrowed(text.trim_end()),
            Cow::Owned(text) => Cow::Owned(text.trim_end().to_owned()),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|column| self.text(column))
    }

    pub fn is_quoted(&self, column: usize) -> bool {
        self.ends.get(column).is_some_and(|end| end.is_quoted)
    }

    /// Returns the number of cells up to the last one that is not empty.
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.bytes(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Returns the cells of `columns`, in that order.
    pub(super) fn select(&self, columns: impl Iterator<Item = usize>) -> Cells {
        let mut selected = Cells::default();
        for column in columns {
            if !self.has(column) {
                selected.absent.push(selected.len());
            }
            selected.bytes.extend(self.bytes(column));
            selected.ends.push(CellEnd { offset: selected.bytes.len(), is_quoted: self.is_quoted(column) });
        }
        selected
    }

    /// Removes the apostrophes that plyscan's own CSV has before formulas.
    fn unguarded(self) -> Cells {
        let may_be_guard = |at: usize| {
            at == 0
                || b";\t\r\n".contains(&self.bytes[at - 1])
                || self.ends.binary_search_by_key(&at, |end| end.offset).is_ok()
        };
        if !memchr::memchr_iter(b'\'', &self.bytes).any(may_be_guard) {
            return self;
        }
        let mut plain = Cells::default();
        for column in 0..self.len() {
            match unguard_formulas(&self.text(column)) {
                Some(text) => plain.bytes.extend(text.as_bytes()),
                None => plain.bytes.extend(self.bytes(column)),
            }
            plain.ends.push(CellEnd { offset: plain.bytes.len(), is_quoted: self.is_quoted(column) });
        }
        plain
    }

    /// Whether the row holds no value: it is empty, a rule of dashes, or the fence of a code block.
    fn is_decoration(&self) -> bool {
        let is_rule = |cell: &[u8]| cell.iter().all(|byte| matches!(byte, b'-' | b'=' | b':'));
        let is_blank = |cell: &[u8]| cell.is_empty() || (cell.len() >= 3 && is_rule(cell));
        let is_fence = self.len() == 1 && self.bytes(0).starts_with(b"```");
        is_fence || (0..self.len()).all(|column| is_blank(self.bytes(column)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RowDefect {
    #[error("the row is longer than the limit of {} MiB", limits::GAME_BYTES >> 20)]
    TooLong,
    #[error("the row has more than the limit of {} cells", limits::TAGS)]
    TooManyCells,
    #[error("a quote is not closed")]
    OpenQuote,
    #[error(
        "a quote is not closed on its line, so the lines below would become part of this row; close the quote \
             or remove it, or, if the cell is meant to have those lines, put a space after each comma in it"
    )]
    StrayQuote,
    #[error("two ditto marks read as the quotes of one cell; write out the values that they stand for")]
    DittoMarks,
    #[error("the file is cut off inside this row")]
    CutOff,
    #[error("the row has {cells} cells, and the heading {heading}")]
    WiderThanHeading { cells: usize, heading: usize },
    #[error(
        "the file ends after {cells} of this row's {heading} cells, and may be cut off; \
         if the row is whole, add a line break after it"
    )]
    ShortAtEnd { cells: usize, heading: usize },
}

pub struct TableRow {
    /// The line on which the row begins, from 1.
    pub line: u64,
    /// The row as it stands in the file. Of a row that is too long, this is only the start.
    pub text: Vec<u8>,
    /// The cells of the row. A row that could not be cut into cells has none.
    pub cells: Cells,
    pub defect: Option<RowDefect>,
    /// Whether an empty row stands directly above it.
    pub follows_gap: bool,
    /// Whether a line end follows the row. Only the last row of a file can lack one.
    pub has_line_end: bool,
}

/// Returns whether a cell that begins with a quote lacks its closing one, so that the parser has taken another cell's
/// quote for it. Other text after a closing quote, as in `"Rocky" Smith`, is allowed.
fn lacks_closing_quote(cell: &[u8], delimiter: u8) -> bool {
    let cell = cell.trim_ascii();
    let mut quotes = memchr::memchr_iter(b'"', cell).skip(1);
    while let Some(quote) = quotes.next() {
        if quotes.next() != Some(quote + 1) {
            let quoted = &cell[..quote];
            let opens_next_cell = quoted.iter().rfind(|&&byte| byte != b' ') == Some(&delimiter);
            return quote + 1 < cell.len() && (opens_next_cell || quoted.contains(&b'\n'));
        }
    }
    false
}

/// The delimiter of a table of one column. This control character does not occur in text.
pub(super) const NO_DELIMITER: u8 = 0x1f;

/// A parser that cuts text into rows, and knows nothing of a heading.
pub(super) struct RowSplitter<R> {
    input: BufReader<R>,
    parser: csv_core::Reader,
    pub delimiter: u8,
    line: u64,
    /// The parser writes the cells of the current row here.
    buffer: Vec<u8>,
    /// `text` and `ends` are empty between rows, and are kept for their capacity.
    text: Vec<u8>,
    ends: Vec<CellEnd>,
    /// The error with which an input that is cut off has ended. It is given after the last row.
    cut: Option<io::Error>,
    pub skips_comments: bool,
}

impl<R: Read> RowSplitter<R> {
    /// Every line of `input` ends in `\n`, and the first has the number `line`.
    pub fn new(input: R, delimiter: u8, line: u64) -> RowSplitter<R> {
        RowSplitter {
            input: BufReader::with_capacity(1 << 16, input),
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            delimiter,
            line,
            buffer: vec![0; 1 << 12],
            text: Vec::new(),
            ends: Vec::new(),
            cut: None,
            skips_comments: false,
        }
    }

    /// Returns the next row that holds a value or has a defect.
    pub fn next_row(&mut self) -> io::Result<Option<TableRow>> {
        let mut follows_gap = false;
        loop {
            self.skip_spaces()?;
            match self.fill()?.first().copied() {
                None => return self.cut.take().map_or(Ok(None), Err),
                // The parser would pass over empty lines too, but would not tell how many.
                Some(b'\n') => self.skip_line()?,
                Some(b'#') if self.skips_comments && !begins_with_error_value(self.input.buffer()) => {
                    self.skip_line()?
                }
                Some(_) => {
                    let row = self.read_row()?;
                    if row.defect.is_some() || !row.cells.is_decoration() {
                        return Ok(Some(TableRow { follows_gap, ..row }));
                    }
                }
            }
            follows_gap = true;
        }
    }

    fn read_row(&mut self) -> io::Result<TableRow> {
        let line = self.line;
        let (mut text, mut ends) = (std::mem::take(&mut self.text), std::mem::take(&mut self.ends));
        let (mut len, mut cell_start, mut defect) = (0, 0, None);
        let mut is_quoted = self.fill()?.starts_with(b"\"");
        let has_line_end = loop {
            // A last line is given its end, so that only an open quote leaves a row unfinished.
            let is_at_end = self.fill()?.is_empty();
            let input = if is_at_end { b"\n" } else { self.input.buffer() };
            let (result, read, written) = self.parser.read_field(input, &mut self.buffer[len..]);
            self.line += count_lines(&input[..read]);
            len += written;
            if text.len() <= limits::GAME_BYTES {
                text.extend_from_slice(&input[..read]);
            }
            self.input.consume(read);
            if text.len() > limits::GAME_BYTES {
                // The rest of the row is parsed only to find its end.
                defect = Some(RowDefect::TooLong);
                len = 0;
            }
            if matches!(result, ReadFieldResult::Field { .. }) && is_quoted && defect.is_none() {
                // The cell's text ends in its delimiter or its line end.
                let cell = &text[cell_start..text.len() - 1];
                defect = lacks_closing_quote(cell, self.delimiter).then_some(RowDefect::OpenQuote);
            }
            match result {
                ReadFieldResult::OutputFull if len == 0 => {}
                ReadFieldResult::OutputFull => self.buffer.resize(2 * self.buffer.len(), 0),
                ReadFieldResult::InputEmpty if !is_at_end => {}
                ReadFieldResult::Field { record_end: false } => {
                    if ends.len() < limits::TAGS {
                        ends.push(CellEnd { offset: len, is_quoted });
                    } else {
                        defect = defect.or(Some(RowDefect::TooManyCells));
                    }
                    // People type a space before a quote, which the parser would then take for text.
                    let spaces = self.skip_spaces()?;
                    if spaces > 0 && defect.is_none() {
                        text.push(b' ');
                    }
                    cell_start = text.len();
                    is_quoted = self.fill()?.starts_with(b"\"");
                }
                ReadFieldResult::InputEmpty | ReadFieldResult::Field { .. } | ReadFieldResult::End => {
                    if is_at_end && self.cut.is_some() {
                        defect = defect.or(Some(RowDefect::CutOff));
                    } else if result == ReadFieldResult::InputEmpty {
                        defect = defect.or(Some(RowDefect::OpenQuote));
                    }
                    break !is_at_end;
                }
            }
        };
        ends.push(CellEnd { offset: len, is_quoted });
        let cells = match defect {
            Some(_) => Cells::default(),
            None => Cells { bytes: self.buffer[..len].to_vec(), ends: ends.clone(), absent: Vec::new() }
                .unguarded(),
        };
        let row = TableRow { line, text: text.clone(), cells, defect, follows_gap: false, has_line_end };
        text.clear();
        ends.clear();
        (self.text, self.ends) = (text, ends);
        Ok(row)
    }

    /// Skips spaces, and returns how many there were.
    fn skip_spaces(&mut self) -> io::Result<usize> {
        let mut spaces = 0;
        while self.fill()?.starts_with(b" ") {
            self.input.consume(1);
            spaces += 1;
        }
        Ok(spaces)
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.line += 1;
        self.input.skip_until(b'\n').map(drop)
    }

    /// Returns the next buffered bytes. There are none at the end of the input, and where it is cut off.
    fn fill(&mut self) -> io::Result<&[u8]> {
        if self.cut.is_none() {
            match self.input.fill_buf() {
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => self.cut = Some(error),
                Err(error) => return Err(error),
            }
        }
        Ok(self.input.buffer())
    }
}
