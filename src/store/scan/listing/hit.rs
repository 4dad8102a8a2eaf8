//! This module defines [`Hit`], a row of a sorted search before its columns are built.
//!
//! A hit holds only what decides whether and where its row is listed, so that many can be kept in memory or in a
//! temporary file.

use std::cmp::Reverse;
use std::io::{self, Read, Write};

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{GameId, LineId};

/// The sort record of one row. The derived order is that of the listing, so the order of the fields matters: unknown
/// numbers come last, and rows that are otherwise equal are ordered by id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// The value of the search's ranking, or `None` if it is unknown or the search has no ranking.
    pub number: Reverse<Option<i64>>,
    /// These bytes sort as the row's sort columns do.
    pub key: Box<[u8]>,
    pub id: GameId,
    pub line: LineId,
    /// The ply that the row shows. It is `None` if there is no such ply, or if it has not been looked for yet.
    pub ply: Option<u16>,
    /// A hash of the position if rows are distinct, and else of the row. A sample has the rows with the least hashes.
    pub hash: u64,
}

/// The fixed-size fields of a hit, which precede its key in a temporary file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct HitHeader {
    number: i64,
    id: u64,
    hash: u64,
    key_bytes: u32,
    line: u32,
    ply: u32,
    has_number: u16,
    has_ply: u16,
}

impl Hit {
    /// Returns roughly how many bytes of memory the hit takes.
    pub fn bytes(&self) -> usize {
        size_of::<Hit>() + self.key.len().next_multiple_of(16)
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let header = HitHeader {
            number: self.number.0.unwrap_or(0),
            id: self.id.0,
            hash: self.hash,
            key_bytes: self.key.len().try_into().map_err(io::Error::other)?,
            line: self.line.0,
            ply: self.ply.unwrap_or(0).into(),
            has_number: self.number.0.is_some().into(),
            has_ply: self.ply.is_some().into(),
        };
        out.write_all(bytemuck::bytes_of(&header))?;
        out.write_all(&self.key)
    }

    pub fn read(input: &mut impl Read) -> io::Result<Hit> {
        let mut header = HitHeader::zeroed();
        input.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let mut key = vec![0; header.key_bytes as usize];
        input.read_exact(&mut key)?;
        Ok(Hit {
            number: Reverse((header.has_number != 0).then_some(header.number)),
            key: key.into(),
            id: GameId(header.id),
            line: LineId(header.line),
            ply: (header.has_ply != 0).then_some(header.ply as u16),
            hash: header.hash,
        })
    }
}
