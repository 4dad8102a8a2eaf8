//! This module reads the file `.cbj`, which has a record that extends each game's header.

use std::fs::File;
use std::io::{BufReader, Read};

use shakmaty::ByColor;

use crate::database_files::DatabaseFiles;
use crate::input::databases::records::{next_record, open};

#[derive(Clone, Copy)]
pub struct Offsets {
    pub moves: u64,
    /// This is 0 if the game has no annotations.
    pub annotations: u64,
}

/// What `.cbj` adds to a header. Older databases lack some of it, or the whole file.
#[derive(Default)]
pub struct Extension {
    pub teams: ByColor<Option<u32>>,
    pub offsets: Option<Offsets>,
}

pub struct Extensions {
    /// The file, until it has ended or failed.
    file: Option<BufReader<File>>,
    record: Vec<u8>,
}

impl Extensions {
    pub fn open(files: &DatabaseFiles) -> Extensions {
        const HEADER_BYTES: usize = 32;
        let mut file = open(files, "cbj").ok().map(BufReader::new);
        let header = file.as_mut().and_then(|file| next_record::<HEADER_BYTES>(file, "cbj").ok()?);
        let record_bytes = header.map_or(0, |header| u16::from_le_bytes([header[4], header[5]]));
        Extensions { file, record: vec![0; record_bytes.into()] }
    }

    pub fn next_one(&mut self) -> Extension {
        self.file.take_if(|file| file.read_exact(&mut self.record).is_err());
        let record = if self.file.is_some() { &self.record[..] } else { &[] };
        let team = |at: usize| u32::try_from(i32::from_be_bytes(*record.get(at..)?.first_chunk()?)).ok();
        let offset = |at: usize| Some(i64::from_be_bytes(*record.get(at..)?.first_chunk()?).max(0) as u64);
        Extension {
            teams: ByColor { white: team(0), black: team(4) },
            offsets: offset(30).zip(offset(12)).map(|(moves, annotations)| Offsets { moves, annotations }),
        }
    }
}
