//! This module defines a record of a format other than PGN, as it is cut out of its file and before it is interpreted.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use plyscan_engine::pgn::{Defect, blank_prefix, limits};

use super::error::is_cut_off;
use super::tables::heading::Heading;
use crate::table::Cells;

pub struct RawRecord {
    /// The line on which the record begins, from 1. In Parquet it is the number of the row.
    pub line: u64,
    /// The number of the record, from 1, if its format may have all records on one line.
    pub number: Option<u64>,
    /// The text of the record. It is empty for a row of Parquet.
    pub bytes: Vec<u8>,
    pub kind: RawKind,
}

#[derive(Clone)]
pub enum RawKind {
    Json,
    Position,
    /// A row of a table. `may_be_cut` is set if the file ends within its moves, and nothing shows that they are whole.
    Row {
        heading: Arc<Heading>,
        cells: Cells,
        may_be_cut: bool,
    },
    Refused(Defect),
}

impl RawRecord {
    /// Returns the bytes that the record counts for in a batch. A constant is added, because even the shortest record
    /// becomes a game or a reject of some size.
    pub fn size(&self) -> usize {
        let cells = if let RawKind::Row { cells, .. } = &self.kind { cells.size() } else { 0 };
        self.bytes.len() + cells + 128
    }
}

/// The callback that receives each record of a file.
pub type Push<'a> = &'a mut dyn FnMut(RawRecord) -> io::Result<()>;

/// Cuts a text that has a record on each line, such as JSON Lines or EPD, into records.
///
/// Blank lines are skipped. A line that is too long or cut off becomes a reject, and no more of a line than the limit
/// of a game is held in memory.
pub fn read_lines(input: impl Read, kind: RawKind, push: Push<'_>) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    for line in 1.. {
        let mut bytes = Vec::new();
        let read = input.by_ref().take(limits::GAME_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        let kind = match &read {
            Ok(0) => break,
            Ok(_) if bytes.len() > limits::GAME_BYTES && !bytes.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                RawKind::Refused(Defect::TooLarge)
            }
            Ok(_) => kind.clone(),
            Err(error) if is_cut_off(error) => RawKind::Refused(Defect::CutOff),
            Err(_) => return read.map(drop),
        };
        bytes.drain(..blank_prefix(&bytes));
        if !bytes.is_empty() {
            push(RawRecord { line, number: None, bytes, kind })?;
        }
        read?;
    }
    Ok(())
}
