//! Counts the bytes that are read from an input, so that the progress bar can show them.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use parquet::file::reader::{ChunkReader, Length};

/// A reader that adds the number of bytes it reads to a shared counter.
pub struct Counted<R> {
    input: R,
    bytes: Arc<AtomicU64>,
}

impl<R> Counted<R> {
    pub fn new(input: R, bytes: &Arc<AtomicU64>) -> Counted<R> {
        Counted { input, bytes: bytes.clone() }
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.bytes.fetch_add(len as u64, Relaxed);
        Ok(len)
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}

impl Length for Counted<File> {
    fn len(&self) -> u64 {
        self.input.len()
    }
}

impl ChunkReader for Counted<File> {
    type T = <File as ChunkReader>::T;

    /// The `parquet` crate calls this only for page headers, which are too small to count.
    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        self.input.get_read(start)
    }

    fn get_bytes(&self, start: u64, len: usize) -> parquet::errors::Result<Bytes> {
        self.bytes.fetch_add(len as u64, Relaxed);
        self.input.get_bytes(start, len)
    }
}
