//! This module recognises a table of games in CSV or a similar text format, and cuts it into records.
//!
//! The `table` module splits the rows and cells. This file decides whether a line is the heading of a table of games,
//! and passes a malformed row on as a reject, so that the other rows are still read.

use std::io::{self, Read};
use std::sync::Arc;

use plyscan_engine::chess::State;
use plyscan_engine::encoding::decode;
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Defect, blank_prefix};

use super::fields::{ChosenColumns, PUZZLE_COLUMNS};
use super::heading::Heading;
use crate::input::epd;
use crate::input::raw::{Push, RawKind, RawRecord};
use crate::table::{RowDefect, TableLayout, TableReader, TableRow};

/// The layout of a table of games, and the meaning of its columns.
pub struct GameTable {
    pub layout: TableLayout,
    heading: Arc<Heading>,
}

impl GameTable {
    /// Returns the table whose heading, or first Lichess puzzle, is the line at the offset `start` of `head`. Returns
    /// `None` if that line is neither.
    pub fn beginning_at(head: &[u8], start: usize, chosen: &ChosenColumns) -> Option<GameTable> {
        let is_puzzle = |cells: &[String]| cells.len() >= 8 && epd::begins_with_board(&cells[1]);
        let is_heading = |cells: &[String]| is_puzzle(cells) || Heading::new(cells, chosen).is_some();
        let mut layout = TableLayout::with_heading_at(head, start, is_heading)?;
        if is_puzzle(&layout.names) {
            layout = layout.starting_at(head, start, PUZZLE_COLUMNS.map(str::to_owned).to_vec());
        } else if let [word] = &layout.names[..]
            && chosen.fields_in(word).next().is_none()
            && may_be_title(word, &head[layout.start..])
        {
            return None;
        }
        let mut heading = Heading::new(&layout.names, chosen)?;
        let mut reader = TableReader::new(&head[layout.start..], &layout);
        let rows = std::iter::from_fn(|| reader.next_row().ok()?);
        let rows: Vec<_> = rows.filter(|row| row.defect.is_none()).map(|row| row.cells).collect();
        heading.learn_from(&rows);
        Some(GameTable { heading: Arc::new(heading), layout })
    }
}

/// Returns whether `word` may be the title of a game that was typed without tags, as `PGN` or `Moves` can be. The word
/// heads a column instead if the first line below it is a cell in quotes or a list, or if each line is a game from its
/// first move.
fn may_be_title(word: &str, below: &[u8]) -> bool {
    const SAMPLE_LINES: usize = 20;
    let is_game = |line: &[u8]| {
        pgn::numbered_move(line).is_none_or(|number| number == b"1")
            && pgn::read_line(&decode(line), &State::INITIAL).is_ok_and(|moves| !moves.is_empty())
    };
    let lines = below.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    ["pgn", "moves"].iter().any(|name| name.eq_ignore_ascii_case(word))
        && !matches!(below.get(blank_prefix(below)), Some(b'"' | b'['))
        && !lines.take(SAMPLE_LINES).all(is_game)
}

/// Passes each row to `push`. `input` must begin at the offset `table.layout.start`.
pub fn read(input: impl Read, table: GameTable, push: Push<'_>) -> io::Result<()> {
    let mut rows = TableReader::new(input, &table.layout);
    let mut endings = RowEndings::default();
    while let Some(row) = rows.next_row()? {
        let ending = endings.check(&row, &table.heading);
        let TableRow { line, text, cells, defect, .. } = row;
        let kind = match defect {
            None => match ending {
                Ending::CutOff { evidence } => RawKind::Refused(Defect::BadRecord(format!(
                    "the file ends {evidence}, and may be cut off; if this row is whole, add a line break after it"
                ))),
                _ => RawKind::Row {
                    heading: table.heading.clone(),
                    cells,
                    may_be_cut: ending == Ending::Unclear,
                },
            },
            // One reject would hide that many games are missing.
            Some(defect @ RowDefect::StrayQuote) => {
                return Err(io::Error::other(format!("line {line}: {defect}")));
            }
            Some(RowDefect::TooLong) => RawKind::Refused(Defect::TooLarge),
            Some(RowDefect::CutOff) => RawKind::Refused(Defect::CutOff),
            Some(defect) => RawKind::Refused(Defect::BadRecord(defect.to_string())),
        };
        push(RawRecord { line, number: None, bytes: text, kind })?;
    }
    Ok(())
}

const RESULTS: [&str; 4] = ["1-0", "0-1", "1/2-1/2", "*"];

/// Counts how the rows of a table end, to decide whether the last row is cut off within its last cell.
///
/// Many whole files lack their last line end, and moves that are cut at a space are still legal. So such a row is
/// refused only if the other rows, or its own count of plies, show that more should follow.
#[derive(Default)]
struct RowEndings {
    with_result: u64,
    without_result: u64,
}

#[derive(PartialEq, Eq)]
enum Ending {
    Whole,
    /// The file ends in the row's moves, as both a whole file and one that is cut off may.
    Unclear,
    CutOff {
        evidence: &'static str,
    },
}

impl RowEndings {
    /// Takes note of the next row, and returns how it ends.
    fn check(&mut self, row: &TableRow, heading: &Heading) -> Ending {
        let text = row.text.trim_ascii_end();
        let unquoted = text.strip_suffix(b"\"").unwrap_or(text).trim_ascii_end();
        if ends_in_result(unquoted) {
            self.with_result += 1;
            return Ending::Whole;
        }
        let breaks_pattern = self.with_result > 0 && self.without_result == 0;
        self.without_result += 1;
        // A closing quote shows that the cell is whole, and so does a mate.
        if row.has_line_end || text.ends_with(b"\"") || text.ends_with(b"#") {
            return Ending::Whole;
        }
        let last = heading.names().len() - 1;
        let may_lack_result = heading.is_column_of_moves(last)
            || RESULTS.iter().any(|result| result.as_bytes().starts_with(row.cells.bytes(last)));
        if breaks_pattern && may_lack_result {
            return Ending::CutOff { evidence: "without the result in which every other row ends" };
        } else if !heading.is_column_of_moves(last) {
            return Ending::Whole;
        }
        match heading.has_stated_plies(&row.cells) {
            Some(true) => Ending::Whole,
            Some(false) => Ending::CutOff { evidence: "with fewer moves than the row counts" },
            None => Ending::Unclear,
        }
    }
}

fn ends_in_result(text: &[u8]) -> bool {
    RESULTS.iter().any(|result| text.ends_with(result.as_bytes()))
}
