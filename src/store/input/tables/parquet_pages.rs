//! This module wraps a Parquet file so that it refuses to give more pages than one batch of rows may unpack.
//!
//! The `parquet` crate unpacks a page to whatever size its header states, and has no limit of its own.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use integer_encoding::VarInt;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::input::unpack::readers::Counted;

/// The most bytes that the pages of one batch, or of one row, may unpack to. DuckDB writes pages of up to 100 MB.
pub const BATCH_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct MeteredPages {
    file: Arc<Counted<File>>,
    meter: Arc<Mutex<PageMeter>>,
}

impl MeteredPages {
    pub fn new(file: Counted<File>) -> MeteredPages {
        MeteredPages { file: Arc::new(file), meter: Arc::default() }
    }

    /// Forgets the pages of earlier readers, before a new one begins at the first row of `group`.
    pub fn begin_group(&self, group: &RowGroupMetaData) {
        let starts = group.columns().iter().map(|column| {
            let dictionary = column.dictionary_page_offset();
            dictionary.unwrap_or(column.data_page_offset()).max(0) as u64
        });
        *self.meter() = PageMeter::new(starts);
    }

    pub fn begin_batch(&self) {
        self.meter().batch_bytes = 0;
    }

    pub fn is_exceeded(&self) -> bool {
        self.meter().is_exceeded()
    }

    fn meter(&self) -> MutexGuard<'_, PageMeter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts the unpacked bytes of pages. From one batch to the next, the reader of each column keeps its dictionary and
/// its latest page of data.
#[derive(Default)]
struct PageMeter {
    /// The size of the pages that the present batch has asked for.
    batch_bytes: usize,
    /// The size of the pages that the readers of all columns keep.
    kept_bytes: usize,
    /// The size of each column's latest page of data, by the offset at which the column begins.
    latest_pages: BTreeMap<u64, usize>,
}

impl PageMeter {
    fn new(column_starts: impl Iterator<Item = u64>) -> PageMeter {
        PageMeter { latest_pages: column_starts.map(|start| (start, 0)).collect(), ..PageMeter::default() }
    }

    /// Counts the page that begins at the offset `start`.
    fn add(&mut self, start: u64, page: PageHeader) {
        self.batch_bytes += page.unpacked_bytes;
        self.kept_bytes += page.unpacked_bytes;
        if !page.is_dictionary
            && let Some((_, latest)) = self.latest_pages.range_mut(..=start).next_back()
        {
            self.kept_bytes -= std::mem::replace(latest, page.unpacked_bytes);
        }
    }

    fn is_exceeded(&self) -> bool {
        self.batch_bytes > BATCH_BYTES || self.kept_bytes > BATCH_BYTES
    }
}

impl Length for MeteredPages {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for MeteredPages {
    type T = io::Chain<Cursor<Vec<u8>>, <File as ChunkReader>::T>;

    /// The `parquet` crate calls this for the header of each page, and for the end of the file.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let (mut rest, mut header) = (self.file.get_read(start)?, Vec::new());
        rest.by_ref().take(16).read_to_end(&mut header)?;
        if let Some(page) = PageHeader::read(&header) {
            self.meter().add(start, page);
        }
        if self.is_exceeded() {
            return Err(ParquetError::General("the pages are too large".to_owned()));
        }
        Ok(Cursor::new(header).chain(rest))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        self.file.get_bytes(start, len)
    }
}

struct PageHeader {
    is_dictionary: bool,
    unpacked_bytes: usize,
}

impl PageHeader {
    /// Reads the start of a header. It is in Thrift's compact form, and its first two fields are the kind of page and
    /// the unpacked size.
    fn read(header: &[u8]) -> Option<PageHeader> {
        const NEXT_FIELD_IS_I32: u8 = 0x15;
        const DICTIONARY_PAGE: u8 = 0x04;
        let [NEXT_FIELD_IS_I32, kind, NEXT_FIELD_IS_I32, size @ ..] = header else { return None };
        let unpacked_bytes = i32::decode_var(size)?.0.try_into().ok()?;
        Some(PageHeader { is_dictionary: *kind == DICTIONARY_PAGE, unpacked_bytes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether the limit is passed, if each of these pages of 100 MiB is read by a batch of its own. A page is
    /// given by its offset and by whether it is a dictionary. The columns begin at 0, 10 and 20.
    fn is_exceeded_by(pages: &[(u64, bool)]) -> bool {
        let mut meter = PageMeter::new([0, 10, 20].into_iter());
        for &(start, is_dictionary) in pages {
            meter.batch_bytes = 0;
            meter.add(start, PageHeader { is_dictionary, unpacked_bytes: 100 << 20 });
        }
        meter.is_exceeded()
    }

    #[test]
    fn a_page_counts_for_as_long_as_its_column_keeps_it() {
        assert!(!is_exceeded_by(&[(0, false), (10, false), (1, false), (11, false), (2, false)]));
        assert!(is_exceeded_by(&[(0, false), (10, false), (20, false)]));
        assert!(is_exceeded_by(&[(0, true), (1, false), (10, false)]));
    }
}
