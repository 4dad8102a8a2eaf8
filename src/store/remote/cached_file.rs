//! This module reads ranges of a remote file, and fetches only the bytes that the cache lacks.
//!
//! A request costs much more time than its bytes do, so each one is widened. It is rounded to a unit that grows with the
//! file, and it reads ahead by a quarter of the cached bytes that lead up to it. A scan of a whole part therefore soon makes
//! long requests, while scattered reads fetch little more than they need.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::address::Address;
use super::disk_cache::DiskCache;
use super::failure::Failure;
use crate::Result;
use crate::background::{POLL, check_cancelled};

const SMALLEST_UNIT: usize = 4 << 10;
const LARGEST_UNIT: usize = 16 << 10;
const UNITS_PER_FILE: usize = 1024;
const READ_AHEAD_DIVISOR: usize = 4;
const LARGEST_REQUEST: usize = 8 << 20;
/// The number of fetched ranges that are kept in memory if the disk does not take them.
const RANGES_IN_MEMORY: usize = 8;

pub struct CachedFile {
    address: Address,
    len: usize,
    disk: Option<DiskCache>,
    extents: Mutex<Extents>,
    /// This wakes the threads that wait for a range which another thread fetches.
    fetch_ended: Condvar,
}

/// The ranges that are cached or are being fetched. Of two of them, the one that starts later also ends later.
#[derive(Default)]
struct Extents {
    by_start: BTreeMap<usize, Extent>,
    /// The starts of the ranges in memory, oldest first.
    in_memory: VecDeque<usize>,
}

#[derive(Clone)]
struct Extent {
    range: Range<usize>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Disk,
    Memory(Bytes),
    BeingFetched,
}

impl Extents {
    fn insert(&mut self, range: Range<usize>, place: Place) {
        if let Place::Memory(_) = place {
            self.in_memory.push_back(range.start);
        }
        self.by_start.insert(range.start, Extent { range, place });
        if self.in_memory.len() > RANGES_IN_MEMORY
            && let Some(oldest) = self.in_memory.pop_front()
        {
            self.by_start.remove(&oldest);
        }
    }

    /// Returns the extents that start at or before an offset, the nearest first.
    fn up_to(&self, offset: usize) -> impl Iterator<Item = &Extent> {
        self.by_start.range(..=offset).rev().map(|(_, extent)| extent)
    }

    /// Chooses what to fetch for `wanted`, whose first byte is in no extent. The range ends where the next extent starts.
    fn range_to_fetch(&self, wanted: &Range<usize>, file_len: usize) -> Range<usize> {
        let unit = (file_len / UNITS_PER_FILE).next_power_of_two().clamp(SMALLEST_UNIT, LARGEST_UNIT);
        let previous_end = self.up_to(wanted.start).next().map_or(0, |extent| extent.range.end);
        let start = (wanted.start / unit * unit).max(previous_end);
        let mut run_start = start;
        for extent in self.up_to(start) {
            if extent.range.end < run_start || start - run_start >= READ_AHEAD_DIVISOR * LARGEST_REQUEST {
                break;
            }
            run_start = extent.range.start;
        }
        let end = wanted.end.max(start + (start - run_start) / READ_AHEAD_DIVISOR).next_multiple_of(unit);
        let next_start = self.by_start.range(wanted.start..).next().map_or(file_len, |(&start, _)| start);
        start..end.min(start + LARGEST_REQUEST).min(next_start)
    }
}

impl CachedFile {
    /// Lists what the cache has of a file of `len` bytes, and makes no request.
    pub fn new(address: Address, len: usize) -> Result<CachedFile> {
        let disk = DiskCache::new(address.shown(), len)?;
        let mut ranges = disk.as_ref().map(DiskCache::ranges).unwrap_or_default();
        ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
        let (mut extents, mut end) = (Extents::default(), 0);
        for range in ranges {
            if range.end > end.max(range.start) && range.end <= len {
                end = range.end;
                extents.insert(range, Place::Disk);
            }
        }
        Ok(CachedFile { address, len, disk, extents: Mutex::new(extents), fetch_ended: Condvar::new() })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    fn extents(&self) -> MutexGuard<'_, Extents> {
        self.extents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads a range that lies within the file.
    pub fn read(&self, mut range: Range<usize>) -> Result<Bytes, Failure> {
        let mut pieces = Vec::new();
        while !range.is_empty() {
            let piece = self.read_start_of(&range)?;
            range.start += piece.len();
            pieces.push(piece);
        }
        Ok(if let [only] = &pieces[..] { only.clone() } else { pieces.concat().into() })
    }

    /// Returns as many of the first bytes of `wanted` as one extent has.
    fn read_start_of(&self, wanted: &Range<usize>) -> Result<Bytes, Failure> {
        let part_in = |range: &Range<usize>| wanted.start..wanted.end.min(range.end);
        let cut = |range: &Range<usize>, bytes: Bytes| {
            bytes.slice(wanted.start - range.start..part_in(range).end - range.start)
        };
        loop {
            let mut extents = self.extents();
            let found = extents.up_to(wanted.start).next().filter(|extent| extent.range.end > wanted.start);
            let Some(Extent { range, place }) = found.cloned() else {
                let range = extents.range_to_fetch(wanted, self.len);
                extents.insert(range.clone(), Place::BeingFetched);
                drop(extents);
                return Ok(cut(&range, self.fetch(&range)?));
            };
            match place {
                Place::Memory(bytes) => return Ok(cut(&range, bytes)),
                Place::BeingFetched => {
                    drop(self.fetch_ended.wait_timeout(extents, POLL));
                    check_cancelled().map_err(|_| Failure::Cancelled)?;
                }
                Place::Disk => {
                    drop(extents);
                    match self.disk.as_ref().and_then(|disk| disk.read(&range, part_in(&range)).ok()) {
                        Some(bytes) => return Ok(bytes.into()),
                        // The range has been deleted to make room.
                        None => drop(self.extents().by_start.remove(&range.start)),
                    }
                }
            }
        }
    }

    /// Fetches a range that is marked as being fetched, and caches it.
    fn fetch(&self, range: &Range<usize>) -> Result<Bytes, Failure> {
        let fetched = self.address.read_range(range.clone(), self.len).map(Bytes::from);
        match &fetched {
            Ok(bytes) if self.disk.as_ref().is_some_and(|disk| disk.write(range, bytes).is_ok()) => {
                self.extents().insert(range.clone(), Place::Disk);
            }
            Ok(bytes) => self.extents().insert(range.clone(), Place::Memory(bytes.clone())),
            Err(_) => drop(self.extents().by_start.remove(&range.start)),
        }
        self.fetch_ended.notify_all();
        fetched
    }

    /// Forgets all that has been fetched of the file.
    pub fn clear(&self) {
        let mut extents = self.extents();
        self.disk.iter().for_each(DiskCache::clear);
        extents.by_start.retain(|_, extent| matches!(extent.place, Place::BeingFetched));
        extents.in_memory.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads these ranges of a file of 1 GiB, and returns the number of requests and their bytes.
    fn requests(ranges: impl Iterator<Item = Range<usize>>) -> (usize, usize) {
        let mut extents = Extents::default();
        for mut wanted in ranges {
            while !wanted.is_empty() {
                let end = extents.up_to(wanted.start).next().map_or(0, |extent| extent.range.end);
                if end > wanted.start {
                    wanted.start = end;
                } else {
                    extents.insert(extents.range_to_fetch(&wanted, 1 << 30), Place::Disk);
                }
            }
        }
        (extents.by_start.len(), extents.by_start.values().map(|extent| extent.range.len()).sum())
    }

    #[test]
    fn a_scan_makes_few_requests_and_scattered_reads_fetch_few_bytes() {
        let pages = |step: usize| (0..100 << 20).step_by(step).map(|start| start..start + 4096);
        let (count, bytes) = requests(pages(4096));
        assert!(count < 45 && bytes <= 108 << 20, "{count} requests, {bytes} bytes");
        assert_eq!(requests(pages(1 << 20)), (100, 100 * LARGEST_UNIT));
    }
}
