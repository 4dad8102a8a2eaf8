//! Defines a record of a format other than PGN, as it is cut out of its file and before it is interpreted.

use std::io;
use std::sync::Arc;

use plyscan_engine::pgn::Defect;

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
    Row { heading: Arc<Heading>, cells: Cells },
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
