//! A file that is being written, with the checksum of each page.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use crc32fast::Hasher;

use super::checked::PAGE;
use crate::{Error, Result};

pub struct Sink {
    path: PathBuf,
    file: BufWriter<File>,
    page: Hasher,
    written: Written,
}

/// What the directory needs to know of a finished part.
#[derive(Default)]
pub struct Written {
    pub len: u64,
    pub sums: Vec<u32>,
}

impl Sink {
    pub fn create(path: PathBuf) -> Result<Sink> {
        let file = File::create_new(&path).map_err(Error::at(&path))?;
        Ok(Sink {
            path,
            file: BufWriter::with_capacity(256 << 10, file),
            page: Hasher::new(),
            written: Written::default(),
        })
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.file.write_all(bytes).map_err(Error::at(&self.path))?;
        let (head, rest) = bytes.split_at(bytes.len().min(PAGE - self.written.len as usize % PAGE));
        for piece in [head].into_iter().chain(rest.chunks(PAGE)).filter(|piece| !piece.is_empty()) {
            self.page.update(piece);
            self.written.len += piece.len() as u64;
            if self.written.len.is_multiple_of(PAGE as u64) {
                self.written.sums.push(std::mem::take(&mut self.page).finalize());
            }
        }
        Ok(())
    }

    /// Gives what has been written, and counts bytes and pages afresh.
    pub fn restart(&mut self) -> Written {
        let (mut written, page) = (std::mem::take(&mut self.written), std::mem::take(&mut self.page));
        if !written.len.is_multiple_of(PAGE as u64) {
            written.sums.push(page.finalize());
        }
        written
    }

    /// Returns once the bytes are on the disk.
    pub fn finish(mut self) -> Result<Written> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_all()).map_err(Error::at(&self.path))?;
        Ok(self.restart())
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
