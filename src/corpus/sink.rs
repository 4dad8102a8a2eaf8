//! A file that is being written, with the checksum of each page.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use crc32fast::Hasher;

use super::paging::Paging;
use crate::{Error, Result};

pub struct Sink {
    path: PathBuf,
    file: File,
    /// The bytes of each write but the last.
    piece: usize,
    /// Less than a piece.
    unwritten: Vec<u8>,
    page: Hasher,
    written: Written,
}

/// What the directory needs to know of a finished part.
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

    /// Linux can cache a file that is written in such pieces as huge pages, which are far quicker to map.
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

    /// Gives what has been written, and counts bytes and pages afresh.
    pub fn restart(&mut self, paging: Paging) -> Written {
        let mut written = std::mem::replace(&mut self.written, Written { paging, ..Written::default() });
        let page = std::mem::take(&mut self.page);
        if !written.len.is_multiple_of(written.paging.page_bytes() as u64) {
            written.sums.push(page.finalize());
        }
        written
    }

    /// Returns once most bytes so far are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(Error::at(&self.path))
    }

    /// Returns once the bytes are on the disk.
    pub fn finish(mut self) -> Result<Written> {
        self.file
            .write_all(&self.unwritten)
            .and_then(|()| self.file.sync_all())
            .map_err(Error::at(&self.path))?;
        Ok(self.restart(Paging::default()))
    }
}

/// For the Parquet writer. An error keeps the file's name.
impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
