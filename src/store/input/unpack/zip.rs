//! This module visits the members of a zip archive.
//!
//! An archive that is cut off has lost its index, which stands at the end. Its members can still be salvaged by
//! following the local header before each of them.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use zip::read::{Config, ZipFileEntry, ZipReadOptions, read_zipfile_from_stream_with_options};
use zip::result::{ZipError, ZipResult};
use zip::unstable::read::ZipIterable;

use super::archives::{Member, MemberVisitor};
use crate::input::error::cut_off;

/// The length of the fixed part of a local header. The next three constants are byte offsets of its fields.
const LOCAL_HEADER: u64 = 30;
const FLAGS: usize = 6;
const NAME_LEN: usize = 26;
const EXTRA_LEN: usize = 28;
/// The flag of a member whose sizes stand after it.
const SIZE_FOLLOWS: u64 = 1 << 3;

/// Calls `visit` for each file in the archive. The index is read an entry at a time, because the crate's `ZipArchive`
/// would hold all of it, and would keep only one of the members that share a name.
pub fn members(file: impl Read + Seek, salvage: bool, visit: MemberVisitor<'_>) -> io::Result<()> {
    let file = RefCell::new(file);
    let cursor = || BufReader::new(SharedCursor { file: &file, position: 0 });
    let mut index = match ZipIterable::try_new(cursor(), Config::default()) {
        Ok(index) => index,
        Err(error @ ZipError::UnsupportedArchive(_)) => return Err(unreadable(error)),
        Err(error) => {
            if salvage {
                without_index(cursor(), visit)?;
            }
            return Err(cut_off(format!("the zip archive lacks its index: {error}")));
        }
    };
    let is_file = |entry: &ZipResult<ZipFileEntry<'_>>| !entry.as_ref().is_ok_and(|entry| entry.is_dir());
    let is_alone = index.files().map_err(unreadable)?.filter(is_file).take(2).count() == 1;
    let mut contents = cursor();
    for entry in index.files().map_err(unreadable)?.filter(is_file) {
        let entry = entry.map_err(unreadable)?;
        let path = &entry.name().map_err(unreadable)?.into_owned();
        match entry.with_reader(&mut contents, ZipReadOptions::default()) {
            Ok(mut content) => visit(Member { path, is_alone, content: Ok(&mut content) })?,
            Err(error) => visit(Member { path, is_alone, content: Err(unreadable(error)) })?,
        }
    }
    Ok(())
}

/// A cursor with its own position in a file that other cursors also read.
struct SharedCursor<'a, F> {
    file: &'a RefCell<F>,
    position: u64,
}

impl<F: Read + Seek> Read for SharedCursor<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.seek(SeekFrom::Start(self.position))?;
        let len = self.file.borrow_mut().read(buffer)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl<F: Seek> Seek for SharedCursor<'_, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut file = self.file.borrow_mut();
        if let SeekFrom::Current(_) = to {
            file.seek(SeekFrom::Start(self.position))?;
        }
        self.position = file.seek(to)?;
        Ok(self.position)
    }
}

fn unreadable(error: ZipError) -> io::Error {
    io::Error::other(format!("the zip archive is damaged or of an unsupported kind ({error})"))
}

/// Visits the members by their local headers, up to where the file is cut off.
fn without_index(mut file: impl Read + Seek, visit: MemberVisitor<'_>) -> io::Result<()> {
    let (mut start, file_len) = (0, file.seek(SeekFrom::End(0))?);
    loop {
        let mut header = [0; LOCAL_HEADER as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut header)?;
        let u16_at = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let size_follows = u16_at(FLAGS) & SIZE_FOLLOWS != 0;
        let descriptor = if size_follows { next_descriptor(&mut file, start)? } else { None };
        let mut options = ZipReadOptions::default();
        if size_follows {
            options = options.override_compressed_size(file_len).ignore_crc32(true);
        }

        file.seek(SeekFrom::Start(start))?;
        let mut part = file.by_ref().take(descriptor.as_ref().map_or(file_len, |range| range.start) - start);
        let Ok(Some(mut member)) = read_zipfile_from_stream_with_options(&mut part, options) else {
            return Ok(());
        };
        let path = member.name().map_err(unreadable)?.into_owned();
        let header_len = LOCAL_HEADER + u16_at(NAME_LEN) + u16_at(EXTRA_LEN);
        let is_whole = if size_follows {
            descriptor.is_some()
        } else {
            member.compressed_size() <= file_len - start - header_len
        };
        if !member.is_dir() {
            let mut content = MaybeCut { input: &mut member, is_whole };
            visit(Member { path: &path, is_alone: start == 0 && !is_whole, content: Ok(&mut content) })?;
        }
        drop(member);
        start = descriptor.map_or(file.stream_position()?, |range| range.end);
    }
}

/// A member's content. If the member is not whole, it ends with the error of a cut-off file, whatever its decoder
/// reports.
struct MaybeCut<R> {
    input: R,
    is_whole: bool,
}

impl<R: Read> Read for MaybeCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.input.read(buffer) {
            Ok(0) | Err(_) if !self.is_whole => Err(cut_off("the member lacks its end")),
            read => read,
        }
    }
}

/// Returns the byte range of the next data descriptor, which holds the sizes after a member. It reaches from its own
/// signature to that of the next header.
fn next_descriptor(file: &mut (impl Read + Seek), mut start: u64) -> io::Result<Option<Range<u64>>> {
    const BLOCK: u64 = 1 << 16;
    const LENGTHS: [usize; 2] = [16, 24];
    let mut block = Vec::new();
    loop {
        block.clear();
        file.seek(SeekFrom::Start(start))?;
        file.take(BLOCK + 32).read_to_end(&mut block)?;
        for at in memchr::memmem::find_iter(&block, b"PK\x07\x08") {
            if let Some(len) =
                LENGTHS.into_iter().find(|len| block.get(at + len..at + len + 2) == Some(b"PK"))
            {
                return Ok(Some(start + at as u64..start + (at + len) as u64));
            }
        }
        if block.len() as u64 <= BLOCK {
            return Ok(None);
        }
        start += BLOCK;
    }
}
