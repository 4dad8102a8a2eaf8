//! This module writes a new file in large pieces, and computes the checksum of each page as the bytes pass through.
//!
//! One file can hold several parts: [`Sink::restart`] ends the checksums of one part and begins those of the next.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use crc32fast::Hasher;

use super::verified_bytes::Paging;
use crate::{Error, Result};

pub struct Sink {
    path: PathBuf,
    file: File,
    /// The size in bytes of each write to the file, except the last.
    piece: usize,
    /// The buffered bytes, which are always fewer than one write takes.
    unwritten: Vec<u8>,
    page: Hasher,
    written: Written,
}

/// The length in bytes and the page checksums of a finished part, which the segment's directory needs.
#[derive(Default)]
pub struct Written {
    pub len: u64,
    pub paging: Paging,
    pub sums: Vec<u32>,
}

impl Sink {
    pub fn create(path: PathBuf) -> Result<Sink> {
        let file = File::create_new(&path).map_err(Error::at(&path))?;
        Ok(Sink {
            path,
            file,
            piece: 256 << 10,
            unwritten: Vec::new(),
            page: Hasher::new(),
            written: Written::default(),
        })
    }

    /// Makes each write 2 MiB. Linux can cache a file that is written so in huge pages, which are far quicker to map.
    pub fn in_huge_pages(self) -> Sink {
        Sink { piece: 2 << 20, ..self }
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.write_in_pieces(bytes).map_err(Error::at(&self.path))?;
        let page_bytes = self.written.paging.page_bytes();
        let (head, rest) =
            bytes.split_at(bytes.len().min(page_bytes - self.written.len as usize % page_bytes));
        for piece in [head].into_iter().chain(rest.chunks(page_bytes)).filter(|piece| !piece.is_empty()) {
            self.page.update(piece);
            self.written.len += piece.len() as u64;
            if self.written.len.is_multiple_of(page_bytes as u64) {
                self.written.sums.push(self.page.clone().finalize());
                if self.written.paging == Paging::Separate {
                    self.page.reset();
                }
            }
        }
        Ok(())
    }

    fn write_in_pieces(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(filling) = bytes.split_off(..self.piece - self.unwritten.len()) {
            self.unwritten.extend_from_slice(filling);
            self.file.write_all(&self.unwritten)?;
            self.unwritten.clear();
        }
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    /// Returns the length and checksums of what was written since the last restart, and begins a new part.
    pub fn restart(&mut self, paging: Paging) -> Written {
        let mut written = std::mem::replace(&mut self.written, Written { paging, ..Written::default() });
        let page = std::mem::take(&mut self.page);
        if !written.len.is_multiple_of(written.paging.page_bytes() as u64) {
            written.sums.push(page.finalize());
        }
        written
    }

    /// Syncs the bytes that have been written to disk, except those that are still buffered.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(Error::at(&self.path))
    }

    /// Writes the buffered bytes, syncs the file to disk, and returns the length and checksums of the last part.
    /// Nothing may be written afterwards.
    pub fn finish(&mut self) -> Result<Written> {
        self.file
            .write_all(&self.unwritten)
            .and_then(|()| self.file.sync_all())
            .map_err(Error::at(&self.path))?;
        Ok(self.restart(Paging::default()))
    }
}

/// The Parquet writer writes through this trait. An error still names the file.
impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
