//! Tables as text, with commas, semicolons, tabs or bars between their cells.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use csv_core::ReadFieldResult;

use super::epd;
use super::heading::{Heading, PUZZLE_COLUMNS};
use super::raw::{self, Push, RawKind, RawRecord};
use super::trouble::is_cut_off;
use crate::encoding::{cells, decode};
use crate::pgn::{Defect, blank_prefix, count_lines, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How a table begins.
pub struct Table {
    /// The offset of its first row below the heading.
    pub start: usize,
    line: u64,
    delimiter: u8,
    names: Vec<String>,
    heading: Arc<Heading>,
}

impl Table {
    /// The table whose heading, or first puzzle, is the line at the offset `start`.
    pub fn beginning_at(head: &[u8], start: usize) -> Option<Table> {
        let end = memchr::memchr(b'\n', &head[start..]).map_or(head.len(), |len| start + len + 1);
        let text = decode(&head[start..end]);
        let text = text.trim_start_matches('\u{feff}');
        let table = |delimiter, names: Vec<String>, start: usize| {
            let heading = Arc::new(Heading::of(&names)?);
            Some(Table { start, line: 1 + count_lines(&head[..start]), delimiter, names, heading })
        };
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = cells(text, delimiter);
            match &cells[..] {
                [_, fen, _, _, _, _, _, _, ..] if epd::begins_with_board(fen) => {
                    table(delimiter, PUZZLE_COLUMNS.map(str::to_owned).to_vec(), start)
                }
                [word] if may_be_title(word, &head[end..]) => None,
                _ => table(delimiter, cells, end),
            }
        })
    }
}

/// `PGN` or `Moves` may stand above a game that was typed without tags.
fn may_be_title(word: &str, below: &[u8]) -> bool {
    let is_column = ["fen", "movetext"].iter().any(|name| name.eq_ignore_ascii_case(word));
    !is_column && !below[blank_prefix(below)..].starts_with(b"\"")
}

pub fn read(input: impl Read, mut table: Table, push: Push<'_>) -> io::Result<()> {
    let mut rows = CsvRows {
        input: BufReader::with_capacity(1 << 16, input),
        parser: csv_core::ReaderBuilder::new().delimiter(table.delimiter).build(),
        line: table.line,
        bytes: vec![0; 1 << 12],
        ends: Vec::new(),
        cut: None,
    };
    while let Some(row) = rows.next()? {
        let cells = || row.cells().map(|cell| cell[blank_prefix(cell)..].trim_ascii_end());
        let used =
            cells().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(last, _)| last + 1);
        // Files that were joined repeat their heading.
        let is_heading = || cells().all(|cell| table.names.iter().any(|name| name.as_bytes() == cell));
        if row.defect.is_none() && used == 0 {
            continue;
        } else if row.ends.len() == table.names.len() && is_heading() {
            table.names = cells().map(|cell| decode(cell).into_owned()).collect();
            table.heading = Heading::of(&table.names).map_or(table.heading, Arc::new);
            continue;
        }
        let overflow = (used > table.heading.len()).then(|| {
            Defect::OfRecord(format!("the row has {used} cells, and the heading {}", table.heading.len()))
        });
        let (bytes, kind) = match row.defect.clone().or(overflow) {
            Some(defect) => {
                (row.cells().collect::<Vec<_>>().join(&table.delimiter), RawKind::Refused(defect))
            }
            None => {
                (row.bytes.to_vec(), RawKind::Row { heading: table.heading.clone(), ends: row.ends.to_vec() })
            }
        };
        push(RawRecord { line: row.line, number: None, bytes, kind })?;
    }
    rows.cut.map_or(Ok(()), Err)
}

/// The `csv` crate would hold a row of any size. Its core leaves that to the caller.
struct CsvRows<R> {
    input: BufReader<R>,
    parser: csv_core::Reader,
    line: u64,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How an input that is cut off has ended.
    cut: Option<io::Error>,
}

struct CsvRow<'a> {
    line: u64,
    bytes: &'a [u8],
    ends: &'a [usize],
    defect: Option<Defect>,
}

impl CsvRow<'_> {
    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        raw::cells(self.bytes, self.ends)
    }
}

impl<R: Read> CsvRows<R> {
    fn next(&mut self) -> io::Result<Option<CsvRow<'_>>> {
        // The parser would pass over empty lines too, but not tell how many.
        while let Some(&blank @ (b'\n' | b' ')) = self.fill()?.first() {
            self.input.consume(1);
            self.line += u64::from(blank == b'\n');
        }
        if self.fill()?.is_empty() {
            return Ok(None);
        }
        let (line, mut len, mut defect) = (self.line, 0, None);
        self.ends.clear();
        loop {
            // A last line gets its end, so that only an open quote leaves its row unfinished.
            let is_at_end = self.fill()?.is_empty();
            let input = if is_at_end { b"\n" } else { self.input.buffer() };
            let (result, read, written) = self.parser.read_field(input, &mut self.bytes[len..]);
            self.line += count_lines(&input[..read]);
            self.input.consume(read);
            len += written;
            match result {
                ReadFieldResult::OutputFull if self.bytes.len() < limits::GAME_BYTES => {
                    self.bytes.resize(2 * self.bytes.len(), 0);
                }
                // The rest overwrites the later half, and the start is kept to know the row by.
                ReadFieldResult::OutputFull => (len, defect) = (len / 2, Some(Defect::TooLarge)),
                ReadFieldResult::Field { record_end: false } => {
                    if self.ends.len() < limits::TAGS {
                        self.ends.push(len);
                    } else {
                        defect = defect.or(Some(Defect::TooManyTags));
                    }
                    self.skip_spaces()?;
                }
                ReadFieldResult::InputEmpty if !is_at_end => {}
                ReadFieldResult::InputEmpty | ReadFieldResult::Field { .. } | ReadFieldResult::End => {
                    if is_at_end && self.cut.is_some() {
                        defect = defect.or(Some(Defect::CutOff));
                    } else if result == ReadFieldResult::InputEmpty {
                        defect = defect.or(Some(Defect::OfRecord("a quote is not closed".to_owned())));
                    }
                    break;
                }
            }
        }
        if defect.is_some() {
            self.ends.clear();
        }
        self.ends.push(len);
        Ok(Some(CsvRow { line, bytes: &self.bytes[..len], ends: &self.ends, defect }))
    }

    /// At the start of a cell. People type a space between a comma and a quote, which the parser would take for text.
    fn skip_spaces(&mut self) -> io::Result<()> {
        while self.fill()?.starts_with(b" ") {
            self.input.consume(1);
        }
        Ok(())
    }

    /// Empty at the end of the input, and where it is cut off.
    fn fill(&mut self) -> io::Result<&[u8]> {
        if self.cut.is_none() {
            match self.input.fill_buf() {
                Ok(_) => {}
                Err(error) if is_cut_off(&error) => self.cut = Some(error),
                Err(error) => return Err(error),
            }
        }
        Ok(self.input.buffer())
    }
}
