//! Wraps a Parquet file so that it refuses to give more pages than one batch of rows may unpack.
//!
//! The `parquet` crate unpacks a page to whatever size its header states, and has no limit of its own.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use integer_encoding::VarInt;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::input::unpack::counted::Counted;

/// The most bytes that the pages of one batch may unpack to. DuckDB writes pages of up to 100 MB.
pub const BATCH_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct MeteredPages {
    file: Arc<Counted<File>>,
    /// The unpacked size of the pages that the present batch has asked for.
    bytes: Arc<AtomicUsize>,
}

impl MeteredPages {
    pub fn new(file: Counted<File>) -> MeteredPages {
        MeteredPages { file: Arc::new(file), bytes: Arc::default() }
    }

    pub fn begin_batch(&self) {
        self.bytes.store(0, Relaxed);
    }

    pub fn is_exceeded(&self) -> bool {
        self.bytes.load(Relaxed) > BATCH_BYTES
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
        self.bytes.fetch_add(unpacked_size(&header).unwrap_or(0), Relaxed);
        if self.is_exceeded() {
            return Err(ParquetError::General("the pages are too large".to_owned()));
        }
        Ok(Cursor::new(header).chain(rest))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        self.file.get_bytes(start, len)
    }
}

/// Reads the unpacked size from a page header. The header is in Thrift's compact form, and its first two fields are the
/// kind of page and this size.
fn unpacked_size(header: &[u8]) -> Option<usize> {
    const NEXT_FIELD_IS_I32: u8 = 0x15;
    let [NEXT_FIELD_IS_I32, _kind, NEXT_FIELD_IS_I32, size @ ..] = header else { return None };
    i32::decode_var(size)?.0.try_into().ok()
}
