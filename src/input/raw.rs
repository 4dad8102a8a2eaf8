//! A record of a text that is not PGN, as it was cut out.

use std::io;
use std::sync::Arc;

use super::heading::Heading;
use crate::pgn::Defect;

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
    /// The bytes are its cells, which end at these offsets.
    Row {
        heading: Arc<Heading>,
        ends: Vec<usize>,
    },
    Refused(Defect),
}

impl RawRecord {
    /// What it counts for in a batch. Even the shortest becomes a game or a reject of some size.
    pub fn size(&self) -> usize {
        self.bytes.len() + 128
    }
}

pub fn cells<'a>(bytes: &'a [u8], ends: &'a [usize]) -> impl Iterator<Item = &'a [u8]> {
    [0].iter().chain(ends).zip(ends).map(|(&start, &end)| &bytes[start..end])
}

pub type Push<'a> = &'a mut dyn FnMut(RawRecord) -> io::Result<()>;
