//! This module reads the names of a Scid database's players, events, sites and rounds. They are all held in memory.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use integer_encoding::VarIntReader;

use super::index::big_endian;
use super::text::decode_text;
use crate::database_files::DatabaseFormat;
use crate::input::databases::damage::damaged;
use crate::input::databases::stored::DatabaseOptions;
use crate::input::error::past_limit;

const MAGIC_4: &[u8] = b"Scid.sn\0";
/// The most memory that the names may take. Ten million master games need about a tenth of it.
const MOST_BYTES: usize = 256 << 20;

/// The kinds are in the order of their codes.
#[derive(Clone, Copy)]
pub enum NameKind {
    Player,
    Event,
    Site,
    Round,
}

#[derive(Default)]
pub struct Names {
    text: String,
    /// For each kind, the ids in ascending order, each with the place of its name in `text`.
    by_kind: [Vec<(u32, Range<u32>)>; 4],
}

impl Names {
    pub fn read(format: DatabaseFormat, file: impl BufRead, options: DatabaseOptions) -> io::Result<Names> {
        let mut names = Names::default();
        let read = match format {
            DatabaseFormat::Scid5 => names.read_version_5(file, options),
            _ => names.read_version_4(file, options),
        };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => damaged(format.extensions()[2], "the names are cut off"),
            io::ErrorKind::InvalidData => {
                damaged(format.extensions()[2], "the names are not in Scid's format")
            }
            _ => error,
        })?;
        Ok(names)
    }

    pub fn get(&self, kind: NameKind, id: u32) -> Option<&str> {
        let (_, place) = self.by_kind[kind as usize].get(id as usize)?;
        self.text.get(place.start as usize..place.end as usize)
    }

    fn add(&mut self, kind: usize, id: u32, name: &str) -> io::Result<()> {
        let start = self.text.len() as u32;
        self.text.push_str(name);
        self.by_kind[kind].push((id, start..self.text.len() as u32));
        let listed: usize = self.by_kind.iter().map(|names| size_of_val(&names[..])).sum();
        if self.text.len() + listed > MOST_BYTES {
            return Err(past_limit(format!(
                "its names take more than the limit of {} MiB",
                MOST_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Version 4 has the names of each kind in alphabetical order. Each has its id, its frequency, its length, the number of
    /// bytes that it shares with the name before it, and then the rest.
    fn read_version_4(&mut self, mut file: impl Read, options: DatabaseOptions) -> io::Result<()> {
        let mut header = [0; 36];
        file.read_exact(&mut header)?;
        if !header.starts_with(MAGIC_4) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let (counts, greatest_frequencies) = header[12..].as_chunks::<3>().0.split_at(4);
        for (kind, (count, frequency)) in counts.iter().zip(greatest_frequencies).enumerate() {
            // A field has as many bytes as its greatest value needs, but an id has at least two.
            let width = |greatest: &[u8; 3]| 3 - greatest[..2].iter().take_while(|&&byte| byte == 0).count();
            let (id_bytes, frequency_bytes, mut name) = (width(count).max(2), width(frequency), Vec::new());
            for place in 0..big_endian(count) {
                let (mut head, len_at) = ([0; 8], id_bytes + frequency_bytes);
                file.read_exact(&mut head[..len_at + 1 + usize::from(place > 0)])?;
                let (len, shared) = (usize::from(head[len_at]), usize::from(head[len_at + 1]));
                if shared > len.min(name.len()) {
                    return Err(io::ErrorKind::InvalidData.into());
                }
                name.resize(len, 0);
                file.read_exact(&mut name[shared..])?;
                self.add(kind, big_endian(&head[..id_bytes]), &decode_text(&name, options))?;
            }
            self.by_kind[kind].sort_unstable_by_key(|(id, _)| *id);
            if !self.by_kind[kind].iter().map(|(id, _)| *id).eq(0..big_endian(count)) {
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
        Ok(())
    }

    /// Version 5 has the names in the order of their ids. Each follows a number with its kind in the low three bits, and
    /// its length in the others. The fifth kind describes the database itself.
    fn read_version_5(&mut self, mut file: impl BufRead, options: DatabaseOptions) -> io::Result<()> {
        const LONGEST: u64 = 1 << 20;
        let mut has_blank_player = false;
        while !file.fill_buf()?.is_empty() {
            let head: u64 = file.read_varint()?;
            let (kind, len) = (head as usize & 7, head >> 3);
            // No name is listed twice, so several blank ones are the zeros that an interrupted copy has left.
            let is_second_blank = head == 0 && std::mem::replace(&mut has_blank_player, true);
            if kind > self.by_kind.len() || len > LONGEST || is_second_blank {
                return Err(io::ErrorKind::InvalidData.into());
            }
            let mut name = vec![0; len as usize];
            file.read_exact(&mut name)?;
            if let Some(earlier) = self.by_kind.get(kind) {
                self.add(kind, earlier.len() as u32, &decode_text(&name, options))?;
            }
        }
        Ok(())
    }
}
