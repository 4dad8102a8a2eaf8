//! This module reads the entries of a Scid database's index, which packs its fields into bits.

use std::io::{self, Read};

use shakmaty::ByColor;

use crate::database_files::DatabaseFormat;
use crate::input::databases::damage::damaged;
use crate::input::databases::records::{lacks_games, next_record};

const MAGIC_4: &[u8] = b"Scid.si\0";
const HEADER_BYTES_4: usize = 182;
const VERSION_4: u32 = 400;
/// This bit of an entry's flags marks a deleted game.
const DELETED: u32 = 1 << 3;

#[derive(Clone, Copy)]
pub struct Rating {
    pub value: u32,
    pub kind: usize,
}

pub struct IndexEntry {
    /// The place of the game's record in the file of moves.
    pub offset: u64,
    pub len: usize,
    pub is_deleted: bool,
    pub is_chess960: bool,
    /// These four are ids in the file of names.
    pub players: ByColor<u32>,
    pub event: u32,
    pub site: u32,
    pub round: u32,
    pub date: u32,
    pub event_date: u32,
    pub result: usize,
    pub ratings: ByColor<Rating>,
    pub eco: u32,
}

pub struct Index<R> {
    file: R,
    /// In version 4, this is the number of entries that the header still promises. Version 5 has no header.
    remaining: Option<u32>,
}

impl<R: Read> Index<R> {
    pub fn open(format: DatabaseFormat, mut file: R) -> io::Result<Index<R>> {
        if format == DatabaseFormat::Scid5 {
            return Ok(Index { file, remaining: None });
        }
        let header = next_record::<HEADER_BYTES_4>(&mut file, "si4").ok().flatten();
        let header = header.filter(|header| header.starts_with(MAGIC_4));
        let header = header.ok_or_else(|| damaged("si4", "the header is not Scid's"))?;
        match big_endian(&header[8..10]) {
            VERSION_4 => Ok(Index { file, remaining: Some(big_endian(&header[14..17])) }),
            version => Err(io::Error::other(format!(
                "this Scid database has the format {version}, and not {VERSION_4}; export it as PGN from Scid"
            ))),
        }
    }

    pub fn next_entry(&mut self) -> io::Result<Option<IndexEntry>> {
        match &mut self.remaining {
            None => Ok(next_record(&mut self.file, "si5")?.map(|entry| version_5(&entry))),
            Some(0) => Ok(None),
            Some(remaining) => {
                let entry = next_record(&mut self.file, "si4")?.ok_or_else(|| lacks_games("si4"))?;
                *remaining -= 1;
                Ok(Some(version_4(&entry)))
            }
        }
    }
}

pub fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// Returns `count` bits of a number, from the bit `lowest` up.
fn bits(number: u32, lowest: u32, count: u32) -> u32 {
    number >> lowest & ((1 << count) - 1)
}

fn version_4(entry: &[u8; 47]) -> IndexEntry {
    let field = |at: usize, len: usize| big_endian(&entry[at..at + len]);
    // An id has its low 16 bits in a field of its own, and its high bits in a byte that it shares.
    let id = |low_at: usize, high_at: usize, lowest, count| {
        bits(field(high_at, 1), lowest, count) << 16 | field(low_at, 2)
    };
    let rating =
        |at: usize| Rating { value: bits(field(at, 2), 0, 12), kind: bits(field(at, 2), 12, 4) as usize };
    let dates = field(25, 4);
    // The event's year is stored as its distance from the game's, plus 4. It is 0 if the date is unknown.
    let event_year = match bits(dates, 29, 3) {
        0 => None,
        distance => Some((bits(dates, 9, 11) + distance).saturating_sub(4)),
    };
    IndexEntry {
        offset: field(0, 4).into(),
        len: id(4, 6, 7, 1) as usize,
        is_deleted: field(7, 2) & DELETED != 0,
        is_chess960: false,
        players: ByColor { white: id(10, 9, 4, 4), black: id(12, 9, 0, 4) },
        event: id(15, 14, 5, 3),
        site: id(17, 14, 2, 3),
        round: id(19, 14, 0, 2),
        date: bits(dates, 0, 20),
        event_date: event_year.map_or(0, |year| year << 9 | bits(dates, 20, 9)),
        result: bits(field(21, 2), 12, 4) as usize,
        ratings: ByColor { white: rating(29), black: rating(31) },
        eco: field(23, 2),
    }
}

fn version_5(entry: &[u8; 56]) -> IndexEntry {
    let word = |index: usize| u32::from_le_bytes(entry.as_chunks::<4>().0[index]);
    let rating = |index, kind_at| Rating {
        value: bits(word(index), 20, 12),
        kind: bits(word(11), kind_at, 3) as usize,
    };
    IndexEntry {
        offset: u64::from(bits(word(8), 0, 15)) << 32 | u64::from(word(9)),
        len: bits(word(8), 15, 17) as usize,
        is_deleted: word(7) & DELETED != 0,
        is_chess960: bits(word(4), 31, 1) == 1,
        players: ByColor { white: bits(word(0), 0, 28), black: bits(word(1), 0, 28) },
        event: bits(word(2), 0, 28),
        site: word(3),
        round: bits(word(4), 0, 31),
        date: bits(word(5), 0, 20),
        event_date: bits(word(6), 0, 20),
        result: bits(word(11), 16, 2) as usize,
        ratings: ByColor { white: rating(5, 21), black: rating(6, 18) },
        eco: bits(word(11), 0, 16),
    }
}
