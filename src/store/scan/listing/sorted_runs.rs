//! This module implements the part of an external merge sort that is on disk: it writes sorted runs of hits, and merges
//! them.
//!
//! All runs share one temporary file without a name. So a sort needs one file descriptor however large it is, and
//! leaves nothing behind even if it is killed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::hit::Hit;
use crate::background::check_cancelled;
use crate::{Error, Result};

/// Each run that is being merged holds a buffer, so a greater number of runs is merged in several passes.
const MOST_MERGED_RUNS: usize = 128;
const BUFFER_BYTES: usize = 32 << 10;

/// The order of the hits within a run.
#[derive(Clone, Copy)]
pub enum RunOrder {
    /// The order in which rows are listed.
    Listing,
    /// The order of the hashes. Hits with equal hashes are in the order of the listing.
    Hash,
}

impl RunOrder {
    /// Hits are compared by this number first, and then as they are listed.
    pub fn prefix(self, hit: &Hit) -> u64 {
        match self {
            RunOrder::Listing => 0,
            RunOrder::Hash => hit.hash,
        }
    }
}

pub struct SortedRuns {
    order: RunOrder,
    file: Arc<Mutex<File>>,
    /// The byte range of each run in the file.
    runs: Vec<Range<u64>>,
    end: u64,
}

fn in_temporary_folder(error: io::Error) -> Error {
    let cause = format!("a sort past its memory limit needs a temporary file here: {error}");
    Error::at(&std::env::temp_dir())(io::Error::new(error.kind(), cause))
}

impl SortedRuns {
    pub fn new(order: RunOrder) -> Result<SortedRuns> {
        let file = tempfile::tempfile().map_err(in_temporary_folder)?;
        Ok(SortedRuns { order, file: Arc::new(Mutex::new(file)), runs: Vec::new(), end: 0 })
    }

    /// Appends a run to the file. The hits must already be in this sort's order.
    pub fn add_run(&mut self, hits: impl Iterator<Item = Result<Hit>>) -> Result<()> {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, self.slice(self.end..u64::MAX));
        for hit in hits {
            hit?.write(&mut writer).map_err(in_temporary_folder)?;
        }
        writer.flush().map_err(in_temporary_folder)?;
        let end = writer.get_ref().bytes.start;
        self.runs.push(self.end..end);
        self.end = end;
        Ok(())
    }

    pub fn merge(mut self) -> Result<MergedRuns> {
        while self.runs.len() > MOST_MERGED_RUNS {
            let oldest = self.merge_first(MOST_MERGED_RUNS)?;
            self.add_run(oldest)?;
        }
        self.merge_first(self.runs.len())
    }

    /// Removes the oldest `count` runs from the list, and returns their merge.
    fn merge_first(&mut self, count: usize) -> Result<MergedRuns> {
        let runs: Vec<Range<u64>> = self.runs.drain(..count).collect();
        let readers = runs.into_iter().map(|run| BufReader::with_capacity(BUFFER_BYTES, self.slice(run)));
        let mut merged =
            MergedRuns { order: self.order, readers: readers.collect(), heads: BinaryHeap::new() };
        (0..count).try_for_each(|run| merged.advance(run))?;
        Ok(merged)
    }

    fn slice(&self, bytes: Range<u64>) -> FileSlice {
        FileSlice { file: self.file.clone(), bytes }
    }
}

pub struct MergedRuns {
    order: RunOrder,
    readers: Vec<BufReader<FileSlice>>,
    /// The next hit of each unfinished run, as a tuple of its sort prefix, the hit and the index of the run.
    heads: BinaryHeap<Reverse<(u64, Hit, usize)>>,
}

impl MergedRuns {
    /// Moves the next hit of a run, if it has one, into the heap.
    fn advance(&mut self, run: usize) -> Result<()> {
        check_cancelled()?;
        let reader = &mut self.readers[run];
        if !reader.fill_buf().map_err(in_temporary_folder)?.is_empty() {
            let hit = Hit::read(reader).map_err(in_temporary_folder)?;
            self.heads.push(Reverse((self.order.prefix(&hit), hit, run)));
        }
        Ok(())
    }
}

impl Iterator for MergedRuns {
    type Item = Result<Hit>;

    fn next(&mut self) -> Option<Result<Hit>> {
        let Reverse((_, hit, run)) = self.heads.pop()?;
        Some(self.advance(run).map(|()| hit))
    }
}

/// Reads or writes a range of the shared file from its start, wherever other slices have left the file's position.
struct FileSlice {
    file: Arc<Mutex<File>>,
    /// The part of the range that has not been read or written yet.
    bytes: Range<u64>,
}

impl FileSlice {
    fn transfer(&mut self, transfer: impl FnOnce(&mut File) -> io::Result<usize>) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.bytes.start))?;
        let count = transfer(&mut file)?;
        self.bytes.start += count as u64;
        Ok(count)
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.bytes.end - self.bytes.start;
        self.transfer(|file| file.take(left).read(buffer))
    }
}

impl Write for FileSlice {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.transfer(|file| file.write(buffer))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
