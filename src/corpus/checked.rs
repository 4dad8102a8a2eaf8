//! A mapped file, or a part of one, whose pages are checked against their checksums when they are first read.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;
use bytes::Bytes;
use memmap2::Mmap;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::kernel::prefetch;
use crate::{Error, Result};

/// The bytes that one checksum covers.
pub const PAGE: usize = 4096;

/// Maps a file of a corpus, which must be as long as the manifest says.
#[allow(unsafe_code)]
pub fn map(path: &Path, expected_len: u64) -> Result<Bytes> {
    let file = File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::damaged(path, "it is missing"),
        _ => Error::at(path)(error),
    })?;
    let len = file.metadata().map_err(Error::at(path))?.len();
    if len != expected_len {
        return Err(Error::damaged(path, format!("it has {len} bytes instead of {expected_len}")));
    } else if len == 0 {
        return Ok(Bytes::new());
    }
    // SAFETY: a map is sound while nobody changes the file. plyscan writes each file of a corpus
    // once, under another name, and afterwards only renames or unlinks it, which leaves maps intact.
    let map = unsafe { Mmap::map(&file) };
    Ok(Bytes::from_owner(map.map_err(Error::at(path))?))
}

#[derive(Clone)]
pub struct Checked {
    path: Arc<PathBuf>,
    start: usize,
    bytes: Bytes,
    /// A little-endian CRC-32 for each page.
    sums: Bytes,
    /// A bit for each page that has been checked.
    passed: Arc<[AtomicU64]>,
}

impl Checked {
    /// `bytes` begin at `start` in the file, and `sums` begin with their checksums.
    pub fn new(path: &Arc<PathBuf>, start: usize, bytes: Bytes, sums: &Bytes) -> Result<Checked> {
        let pages = bytes.len().div_ceil(PAGE);
        if sums.len() < pages * 4 {
            return Err(Error::damaged(path, "its checksums are missing"));
        }
        let passed = (0..pages.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Checked { path: path.clone(), start, bytes, sums: sums.slice(..pages * 4), passed })
    }

    pub fn empty(path: &Arc<PathBuf>) -> Checked {
        Checked {
            path: path.clone(),
            start: 0,
            bytes: Bytes::new(),
            sums: Bytes::new(),
            passed: Arc::default(),
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    #[cold]
    pub fn damaged(&self, what: impl Into<String>) -> Error {
        Error::damaged(&self.path, what)
    }

    #[inline(always)]
    pub fn bytes(&self, range: Range<usize>) -> Result<&[u8]> {
        let bytes = self
            .bytes
            .get(range.clone())
            .ok_or_else(|| self.damaged("it is shorter than its contents say"))?;
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            if self.passed[page / 64].load(Relaxed) >> (page % 64) & 1 == 0 {
                self.check(page)?;
            }
        }
        Ok(bytes)
    }

    /// Brings a byte into the processor's cache. Its value is not used, so its page needs no check.
    #[inline(always)]
    pub fn preload(&self, offset: usize) {
        std::hint::black_box(self.bytes.get(offset).copied());
    }

    /// The same without waiting, where the processor can, and only if the page is mapped.
    #[inline(always)]
    pub fn prefetch(&self, offset: usize) {
        prefetch(self.bytes.as_ptr().wrapping_add(offset));
    }

    /// `count` values from the byte `offset` on.
    #[inline(always)]
    pub fn values<T: Pod>(&self, offset: usize, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        let bytes = self.bytes(offset..offset.saturating_add(count.saturating_mul(size_of::<T>())))?;
        bytemuck::try_cast_slice(bytes).map_err(|_| self.damaged("its values are not aligned"))
    }

    pub fn all<T: Pod>(&self) -> Result<&[T]> {
        self.values(0, self.size() / size_of::<T>())
    }

    #[inline(never)]
    fn check(&self, page: usize) -> Result<()> {
        let bytes = &self.bytes[page * PAGE..self.size().min((page + 1) * PAGE)];
        if crc32fast::hash(bytes).to_le_bytes() != self.sums[page * 4..][..4] {
            let at = self.start + page * PAGE;
            return Err(self.damaged(format!("the page at byte {at} does not match its checksum")));
        }
        self.passed[page / 64].fetch_or(1 << (page % 64), Relaxed);
        Ok(())
    }
}

impl Length for Checked {
    fn len(&self) -> u64 {
        self.size() as u64
    }
}

impl ChunkReader for Checked {
    type T = CheckedReader;

    fn get_read(&self, start: u64) -> Result<CheckedReader, ParquetError> {
        Ok(CheckedReader { file: self.clone(), at: (start as usize).min(self.size()) })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.bytes(start as usize..(start as usize).saturating_add(length));
        Ok(self.bytes.slice_ref(bytes.map_err(|error| ParquetError::External(error.into()))?))
    }
}

pub struct CheckedReader {
    file: Checked,
    at: usize,
}

impl Read for CheckedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.file.size().min(self.at + buffer.len());
        let len = self.file.bytes(self.at..end).map_err(io::Error::other)?.read(buffer)?;
        self.at += len;
        Ok(len)
    }
}
