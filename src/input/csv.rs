//! Tables of games as text.

use std::io::{self, Read};
use std::sync::Arc;

use super::epd;
use super::heading::{Heading, PUZZLE_COLUMNS};
use super::raw::{Push, RawKind, RawRecord};
use crate::pgn::{Defect, blank_prefix};
use crate::table::{RowDefect, TableLayout, TableReader, TableRow};

pub struct GameTable {
    pub layout: TableLayout,
    heading: Arc<Heading>,
}

impl GameTable {
    /// The table whose heading, or first puzzle, is the line at the offset `start`.
    pub fn beginning_at(head: &[u8], start: usize) -> Option<GameTable> {
        let is_puzzle = |cells: &[String]| cells.len() >= 8 && epd::begins_with_board(&cells[1]);
        let is_heading = |cells: &[String]| is_puzzle(cells) || Heading::of(cells).is_some();
        let mut layout = TableLayout::with_heading_at(head, start, is_heading)?;
        if is_puzzle(&layout.names) {
            layout = layout.starting_at(head, start, PUZZLE_COLUMNS.map(str::to_owned).to_vec());
        } else if let [word] = &layout.names[..]
            && may_be_title(word, &head[layout.start..])
        {
            return None;
        }
        Some(GameTable { heading: Arc::new(Heading::of(&layout.names)?), layout })
    }
}

/// `PGN` or `Moves` may stand above a game that was typed without tags.
fn may_be_title(word: &str, below: &[u8]) -> bool {
    let is_column = ["fen", "movetext"].iter().any(|name| name.eq_ignore_ascii_case(word));
    !is_column && !below[blank_prefix(below)..].starts_with(b"\"")
}

pub fn read(input: impl Read, table: GameTable, push: Push<'_>) -> io::Result<()> {
    let mut rows = TableReader::new(input, &table.layout);
    while let Some(TableRow { line, text, cells, defect, .. }) = rows.next_row()? {
        let kind = match defect {
            None => RawKind::Row { heading: table.heading.clone(), cells },
            Some(RowDefect::TooLong) => RawKind::Refused(Defect::TooLarge),
            Some(RowDefect::CutOff) => RawKind::Refused(Defect::CutOff),
            Some(defect) => RawKind::Refused(Defect::OfRecord(defect.to_string())),
        };
        push(RawRecord { line, number: None, bytes: text, kind })?;
    }
    Ok(())
}
