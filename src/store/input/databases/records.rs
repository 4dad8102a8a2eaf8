//! This module reads the two kinds of file that a database has: records of one size in a row, and records that lie at the
//! offsets which those give.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use plyscan_engine::pgn::limits::GAME_BYTES;

use super::damage::{Damage, damaged};
use crate::database_files::DatabaseFiles;
use crate::input::error::cut_off;

pub fn open(files: &DatabaseFiles, extension: &str) -> io::Result<File> {
    let opened = files.file(extension).map_or(Err(io::ErrorKind::NotFound.into()), File::open);
    opened.map_err(|error| io::Error::other(format!("its .{extension} cannot be read: {error}")))
}

/// Reads the next record of an index, or returns `None` at its end.
pub fn next_record<const BYTES: usize>(
    index: &mut impl Read,
    extension: &str,
) -> io::Result<Option<[u8; BYTES]>> {
    let mut record = [0; BYTES];
    let len = io::copy(&mut index.take(BYTES as u64), &mut &mut record[..])?;
    match len as usize {
        0 => Ok(None),
        len if len == BYTES => Ok(Some(record)),
        _ => Err(cut_off(format!("its .{extension} ends inside a record"))),
    }
}

/// Returns the error for an index that has fewer records than its header says.
pub fn lacks_games(extension: &str) -> io::Error {
    cut_off(format!("its .{extension} has fewer games than its header says"))
}

/// A file of moves or annotations. Its records mostly come in the order of the games.
pub struct RecordFile<R> {
    file: BufReader<R>,
    extension: &'static str,
    position: u64,
    pub len: u64,
    /// The bytes that may still be read. Records do not overlap, so a sound index asks for little more than the file has.
    allowance: u64,
    salvage: bool,
}

impl<R: Read + Seek> RecordFile<R> {
    pub fn new(mut file: R, extension: &'static str, salvage: bool) -> io::Result<RecordFile<R>> {
        let len = file.seek(SeekFrom::End(0))?;
        Ok(RecordFile {
            file: BufReader::new(file),
            extension,
            position: len,
            len,
            allowance: 4 * len,
            salvage,
        })
    }

    /// Reads a record that begins with a head of `head_len` bytes, from which `size` tells its whole size.
    pub fn read_sized(
        &mut self,
        number: u64,
        offset: u64,
        head_len: usize,
        size: impl Fn(&[u8]) -> usize,
    ) -> io::Result<Result<Vec<u8>, Damage>> {
        match self.read(number, offset, head_len)?.map(|head| size(&head)) {
            Ok(size) if (head_len..=GAME_BYTES).contains(&size) => self.read(number, offset, size),
            Ok(_) => Ok(Err(Damage::new(format!("its record in the .{} is damaged", self.extension)))),
            Err(damage) => Ok(Err(damage)),
        }
    }

    /// Reads some bytes of the game with this number. If the file ends before them, that fails the whole run, or with
    /// `salvage` only the game.
    pub fn read(&mut self, number: u64, offset: u64, len: usize) -> io::Result<Result<Vec<u8>, Damage>> {
        let extension = self.extension;
        if offset.saturating_add(len as u64) > self.len {
            return if self.salvage {
                Ok(Err(Damage::new(format!("it lies past the end of the .{extension}"))))
            } else {
                Err(cut_off(format!("game {number} lies past the end of its .{extension}")))
            };
        }
        let overlap = || damaged(extension, "the games overlap, so the files may not belong together");
        self.allowance = self.allowance.checked_sub(len as u64).ok_or_else(overlap)?;
        let mut bytes = vec![0; len];
        self.file.seek_relative(offset as i64 - self.position as i64)?;
        self.file.read_exact(&mut bytes)?;
        self.position = offset + len as u64;
        Ok(Ok(bytes))
    }
}
