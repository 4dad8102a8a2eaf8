//! This module lends ranges of a part that is not mapped, as if it were.
//!
//! The buffer has the length of the whole part, but takes memory only for the blocks that have been asked for. Each block
//! is written once, before any of it is lent.

use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use memmap2::{MmapMut, MmapRaw};

use crate::Result;

/// The size of a block grows with the part, between these bounds. Each is a multiple of the size of a page.
const SMALLEST_BLOCK: usize = 4 << 10;
const LARGEST_BLOCK: usize = 16 << 10;
const BLOCKS_PER_PART: usize = 1024;
const BLOCKS_PER_READ: usize = 256;

pub struct SparseBuffer {
    memory: MmapRaw,
    block_bytes: usize,
    is_filled: Box<[AtomicBool]>,
    /// This is held while a block is written.
    writing: Mutex<()>,
}

impl SparseBuffer {
    pub fn new(len: usize) -> io::Result<SparseBuffer> {
        let block_bytes = (len / BLOCKS_PER_PART).next_power_of_two().clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        Ok(SparseBuffer {
            memory: MmapMut::map_anon(len)?.into(),
            block_bytes,
            is_filled: (0..len.div_ceil(block_bytes)).map(|_| AtomicBool::new(false)).collect(),
            writing: Mutex::new(()),
        })
    }

    /// Borrows a range that lies within the buffer. `read` must give the bytes of a range, and is called for the blocks that
    /// are still empty.
    #[allow(unsafe_code)]
    pub fn get(&self, range: Range<usize>, read: impl Fn(Range<usize>) -> Result<Bytes>) -> Result<&[u8]> {
        assert!(range.start <= range.end && range.end <= self.memory.len());
        let is_empty = |block: &usize| !self.is_filled[*block].load(Acquire);
        let mut blocks = range.start / self.block_bytes..range.end.div_ceil(self.block_bytes);
        while let Some(first) = blocks.find(is_empty) {
            let count = 1 + blocks.clone().take_while(is_empty).take(BLOCKS_PER_READ - 1).count();
            let wanted =
                first * self.block_bytes..((first + count) * self.block_bytes).min(self.memory.len());
            let bytes = read(wanted.clone())?;
            assert_eq!(bytes.len(), wanted.len());
            let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
            for (block, bytes) in (first..).zip(bytes.chunks(self.block_bytes)) {
                if is_empty(&block) {
                    // SAFETY: `bytes` fits into the block, as `wanted` lies within the memory. Nothing of an empty block has
                    // been lent, and the lock keeps other writers out.
                    unsafe {
                        let target = self.memory.as_mut_ptr().add(block * self.block_bytes);
                        target.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                    }
                    self.is_filled[block].store(true, Release);
                }
            }
        }
        // SAFETY: the range lies within the memory, which lives as long as `self`. This thread has seen that each of its
        // blocks is filled, and a filled block is never written again.
        Ok(unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(range.start), range.len()) })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn each_block_is_read_once() {
        let whole: Bytes = (0..20_000_u32).map(|byte| (byte % 251) as u8).collect();
        let (buffer, read_bytes) = (SparseBuffer::new(whole.len()).unwrap(), Cell::new(0));
        let read = |range: Range<usize>| {
            read_bytes.set(read_bytes.get() + range.len());
            Ok(whole.slice(range))
        };
        for (range, total) in [(4100..4200, 4096), (4000..9000, 12_288), (0..20_000, 20_000), (5..9, 20_000)]
        {
            assert_eq!(buffer.get(range.clone(), read).unwrap(), &whole[range]);
            assert_eq!(read_bytes.get(), total);
        }
    }
}
