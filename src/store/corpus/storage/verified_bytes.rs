//! This module reads the parts of a corpus, and verifies each page against its checksum before it is used.
//!
//! [`VerifiedBytes`] returns no byte whose page has not passed, so damage becomes an error and not a wrong answer. In
//! a mapped file a page is verified when it is first read, so a search pays only for the pages that it reads. Any
//! other file is fetched and verified a few pages at a time, as they are asked for.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use bytes::Bytes;
use crc32fast::Hasher;
use plyscan_engine::bits::Bits;
use plyscan_engine::cpu::prefetch;
use serde::{Deserialize, Serialize};

use super::files::OpenFile;
use super::sparse_buffer::SparseBuffer;
use crate::{Error, Result};

const PIECE_BYTES: usize = 8 << 20;

/// The way in which a part is divided into pages, each of which has a CRC-32. The page sizes and the serialized names
/// are part of the stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paging {
    /// Each checksum covers one page of 4 KiB.
    #[default]
    Separate,
    /// Each checksum covers the part from its start to the end of that page. Any range of pages can then be checked in
    /// one pass, so pages can be small enough that reading a few scattered games costs little.
    Running,
}

impl Paging {
    pub fn is_default(&self) -> bool {
        *self == Paging::default()
    }

    /// Returns the size of a page in bytes, which is a power of two.
    #[inline(always)]
    pub fn page_bytes(self) -> usize {
        match self {
            Paging::Separate => 4096,
            Paging::Running => 512,
        }
    }

    /// Returns the indices of the pages that hold this range of bytes.
    #[inline(always)]
    pub fn pages(self, bytes: Range<usize>) -> Range<usize> {
        let shift = self.page_bytes().trailing_zeros();
        bytes.start >> shift..(bytes.end + self.page_bytes() - 1) >> shift
    }
}

/// A file, or a part of one, with its page checksums. Clones share the record of which pages have passed.
#[derive(Clone)]
pub struct VerifiedBytes {
    file: Arc<OpenFile>,
    /// The range of the file that the part takes.
    range: Range<usize>,
    /// The part's bytes if the file is mapped, and otherwise no bytes.
    mapped: Bytes,
    /// The verified bytes that have been borrowed from a file that is not mapped.
    fetched: Arc<OnceLock<SparseBuffer>>,
    paging: Paging,
    /// A little-endian CRC-32 for each page.
    sums: Bytes,
    /// A bit for each page of `mapped`, set once the page has matched its checksum.
    passed: Arc<[AtomicU64]>,
}

impl VerifiedBytes {
    /// Wraps a range that lies within the file, and reads none of it. `sums` must begin with the checksums of its
    /// pages.
    pub fn new(
        file: &Arc<OpenFile>,
        range: Range<usize>,
        paging: Paging,
        sums: &Bytes,
    ) -> Result<VerifiedBytes> {
        let pages = paging.pages(0..range.len()).len();
        if sums.len() < pages * 4 {
            return Err(file.damaged("its checksums are missing"));
        }
        Ok(VerifiedBytes {
            file: file.clone(),
            mapped: file.handle.mapped().map(|bytes| bytes.slice(range.clone())).unwrap_or_default(),
            range,
            fetched: Arc::default(),
            paging,
            sums: sums.slice(..pages * 4),
            passed: (0..pages.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        })
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.range.len()
    }

    #[cold]
    pub fn damaged(&self, what: impl Into<String>) -> Error {
        self.file.damaged(what)
    }

    /// Borrows a range of the bytes.
    #[inline(always)]
    pub fn bytes(&self, range: Range<usize>) -> Result<&[u8]> {
        let Some(bytes) = self.mapped.get(range.clone()) else { return self.unmapped_bytes(range) };
        for (word, pages) in Bits::masks(self.paging.pages(range)) {
            let unchecked = pages & !self.passed[word].load(Relaxed);
            if unchecked != 0 {
                self.check(word, unchecked)?;
            }
        }
        Ok(bytes)
    }

    #[cold]
    fn unmapped_bytes(&self, range: Range<usize>) -> Result<&[u8]> {
        self.require_inside(&range)?;
        let buffer = match self.fetched.get() {
            Some(buffer) => buffer,
            None => {
                let buffer = SparseBuffer::new(self.size()).map_err(Error::at(&self.file.path))?;
                self.fetched.get_or_init(|| buffer)
            }
        };
        buffer.get(range, |blocks| self.slice(blocks))
    }

    /// Returns a range of the bytes for the caller to keep. If the file is not mapped, this fetches only the pages that
    /// hold the range.
    pub fn slice(&self, range: Range<usize>) -> Result<Bytes> {
        self.require_inside(&range)?;
        if range.end <= self.mapped.len() {
            return Ok(self.mapped.slice_ref(self.bytes(range)?));
        }
        let Range { start, end } = self.whole_pages(range.clone());
        self.file.past_cache(|| {
            let bytes = self.file.read(self.range.start + start..self.range.start + end.min(self.size()))?;
            self.verify_pages(self.paging.pages(range.clone()), &bytes)?;
            Ok(bytes.slice(range.start - start..range.end - start))
        })
    }

    /// Returns all the bytes, a few megabytes at a time.
    pub fn pieces(&self) -> impl Iterator<Item = Result<Bytes>> {
        let starts = (0..self.size()).step_by(PIECE_BYTES);
        starts.map(|start| self.slice(start..self.size().min(start + PIECE_BYTES)))
    }

    fn require_inside(&self, range: &Range<usize>) -> Result<()> {
        if range.start > range.end || range.end > self.size() {
            return Err(self.damaged("it is shorter than its contents say"));
        }
        Ok(())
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
        prefetch(self.mapped.as_ptr().wrapping_add(offset));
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
        let pages = 64 * word + bits.trailing_zeros() as usize..64 * word + bits.ilog2() as usize + 1;
        self.verify_pages(pages.clone(), &self.mapped[pages.start * self.paging.page_bytes()..])?;
        self.passed[word].fetch_or(bits, Relaxed);
        Ok(())
    }

    /// Verifies these pages against their checksums. `bytes` must begin with the first of them.
    fn verify_pages(&self, pages: Range<usize>, bytes: &[u8]) -> Result<()> {
        let page_bytes = self.paging.page_bytes();
        let bytes = &bytes[..bytes.len().min(pages.len() * page_bytes)];
        if self.paging == Paging::Running && !pages.is_empty() && self.matches(pages.clone(), bytes) {
            return Ok(());
        }
        for (page, bytes) in pages.zip(bytes.chunks(page_bytes)) {
            if !self.matches(page..page + 1, bytes) {
                let at = self.range.start + page * page_bytes;
                return Err(self.damaged(format!("the page at byte {at} does not match its checksum")));
            }
        }
        Ok(())
    }

    /// Returns whether the bytes of these pages match their checksum. A range of several pages requires
    /// [`Paging::Running`].
    fn matches(&self, pages: Range<usize>, bytes: &[u8]) -> bool {
        let sums = self.sums.as_chunks::<4>().0;
        let mut hasher = match (self.paging, pages.start.checked_sub(1)) {
            (Paging::Running, Some(before)) => Hasher::new_with_initial(u32::from_le_bytes(sums[before])),
            (Paging::Running, None) | (Paging::Separate, _) => Hasher::new(),
        };
        hasher.update(bytes);
        hasher.finalize().to_le_bytes() == sums[pages.end - 1]
    }
}
