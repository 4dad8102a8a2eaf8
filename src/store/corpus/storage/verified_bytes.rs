//! Maps the files of a corpus into memory, and verifies each page against its checksum when it is first read.
//!
//! [`VerifiedBytes`] returns no byte whose page has not passed, so damage becomes an error and not a wrong answer.
//! Verification is lazy, so a search pays only for the pages that it reads.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use bytes::Bytes;
use crc32fast::Hasher;
use memmap2::Mmap;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use plyscan_engine::bits::Bits;
use plyscan_engine::cpu::prefetch;

use super::paging::Paging;
use crate::{Error, Result};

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

/// A mapped file, or a part of one, with its page checksums. Clones share the record of which pages have passed.
#[derive(Clone)]
pub struct VerifiedBytes {
    path: Arc<PathBuf>,
    start: usize,
    bytes: Bytes,
    paging: Paging,
    /// A little-endian CRC-32 for each page.
    sums: Bytes,
    /// A bit for each page, set once the page has matched its checksum.
    passed: Arc<[AtomicU64]>,
}

impl VerifiedBytes {
    /// Wraps `bytes`, which begin at the offset `start` in the file. `sums` must begin with the checksums of their
    /// pages.
    pub fn new(
        path: &Arc<PathBuf>,
        start: usize,
        bytes: Bytes,
        paging: Paging,
        sums: &Bytes,
    ) -> Result<VerifiedBytes> {
        let pages = paging.pages(0..bytes.len()).len();
        if sums.len() < pages * 4 {
            return Err(Error::damaged(path, "its checksums are missing"));
        }
        let passed = (0..pages.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Ok(VerifiedBytes { path: path.clone(), start, bytes, paging, sums: sums.slice(..pages * 4), passed })
    }

    pub fn empty(path: &Arc<PathBuf>) -> VerifiedBytes {
        VerifiedBytes {
            path: path.clone(),
            start: 0,
            bytes: Bytes::new(),
            paging: Paging::default(),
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
        for (word, pages) in Bits::masks(self.paging.pages(range)) {
            let unchecked = pages & !self.passed[word].load(Relaxed);
            if unchecked != 0 {
                self.check(word, unchecked)?;
            }
        }
        Ok(bytes)
    }

    /// Widens a range of bytes to whole pages, which is what verifying that range reads.
    #[inline(always)]
    pub fn whole_pages(&self, bytes: Range<usize>) -> Range<usize> {
        let pages = self.paging.pages(bytes);
        pages.start * self.paging.page_bytes()..pages.end * self.paging.page_bytes()
    }

    /// Asks for a byte to be brought into the processor's cache. Its value is not used, so its page needs no check.
    #[inline(always)]
    pub fn prefetch(&self, offset: usize) {
        prefetch(self.bytes.as_ptr().wrapping_add(offset));
    }

    /// Returns `count` values that begin at the byte `offset`.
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

    /// Verifies the pages that `bits` selects in one word of `passed`, and any pages between them.
    #[inline(never)]
    fn check(&self, word: usize, bits: u64) -> Result<()> {
        let mut pages = 64 * word + bits.trailing_zeros() as usize..64 * word + bits.ilog2() as usize + 1;
        let all_match = self.paging == Paging::Running && self.matches(pages.clone());
        if !all_match && let Some(page) = pages.find(|&page| !self.matches(page..page + 1)) {
            let at = self.start + page * self.paging.page_bytes();
            return Err(self.damaged(format!("the page at byte {at} does not match its checksum")));
        }
        self.passed[word].fetch_or(bits, Relaxed);
        Ok(())
    }

    /// Returns whether these pages match their checksum. A range of several pages requires [`Paging::Running`].
    fn matches(&self, pages: Range<usize>) -> bool {
        let (sums, page_bytes) = (self.sums.as_chunks::<4>().0, self.paging.page_bytes());
        let mut hasher = match (self.paging, pages.start.checked_sub(1)) {
            (Paging::Running, Some(before)) => Hasher::new_with_initial(u32::from_le_bytes(sums[before])),
            (Paging::Running, None) | (Paging::Separate, _) => Hasher::new(),
        };
        hasher.update(&self.bytes[pages.start * page_bytes..self.size().min(pages.end * page_bytes)]);
        hasher.finalize().to_le_bytes() == sums[pages.end - 1]
    }
}

impl Length for VerifiedBytes {
    fn len(&self) -> u64 {
        self.size() as u64
    }
}

impl ChunkReader for VerifiedBytes {
    type T = VerifiedReader;

    fn get_read(&self, start: u64) -> Result<VerifiedReader, ParquetError> {
        Ok(VerifiedReader { file: self.clone(), at: (start as usize).min(self.size()) })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.bytes(start as usize..(start as usize).saturating_add(length));
        Ok(self.bytes.slice_ref(bytes.map_err(|error| ParquetError::External(error.into()))?))
    }
}

/// A sequential reader of [`VerifiedBytes`], which the Parquet decoder needs.
pub struct VerifiedReader {
    file: VerifiedBytes,
    at: usize,
}

impl Read for VerifiedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.file.size().min(self.at + buffer.len());
        let len = self.file.bytes(self.at..end).map_err(io::Error::other)?.read(buffer)?;
        self.at += len;
        Ok(len)
    }
}
