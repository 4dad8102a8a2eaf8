//! A record of a text that is not PGN, as it was cut out.

use std::io;
use std::sync::Arc;

use super::heading::Heading;
use crate::pgn::Defect;
use crate::table::Cells;

pub struct RawRecord {
    /// The line on which it begins.
    pub line: u64,
    /// Among the records of a file that may have them all on one line, from 1.
    pub number: Option<u64>,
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
    /// What it counts for in a batch. Even the shortest becomes a game or a reject of some size.
    pub fn size(&self) -> usize {
        let cells = if let RawKind::Row { cells, .. } = &self.kind { cells.size() } else { 0 };
        self.bytes.len() + cells + 128
    }
}

pub type Push<'a> = &'a mut dyn FnMut(RawRecord) -> io::Result<()>;
