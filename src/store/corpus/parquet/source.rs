//! This module lets the Parquet library read [`VerifiedBytes`], and turns its errors back into plyscan's.
//!
//! The library keeps only the text of an error that it meets while it decodes rows. So a [`Source`] holds on to the
//! error of a failed read. Any other failure means that verified bytes cannot be decoded, which is damage to that file.

use std::fmt::Display;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::{Buf, Bytes};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::Error;
use crate::columns::from_parquet;
use crate::corpus::storage::verified_bytes::{Paging, VerifiedBytes};

impl Length for VerifiedBytes {
    fn len(&self) -> u64 {
        self.size() as u64
    }
}

impl ChunkReader for VerifiedBytes {
    type T = SequentialReader<VerifiedBytes>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(SequentialReader { file: self.clone(), at: start.min(self.len()), buffered: Bytes::new() })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let bytes = self.slice(start as usize..(start as usize).saturating_add(length));
        bytes.map_err(|error| ParquetError::External(error.into()))
    }
}

/// A Parquet file as one decoder reads it. Clones share the error of the last failed read.
#[derive(Clone)]
pub struct Source {
    file: VerifiedBytes,
    failure: Arc<Mutex<Option<Error>>>,
}

impl Source {
    pub fn new(file: &VerifiedBytes) -> Source {
        Source { file: file.clone(), failure: Arc::default() }
    }

    /// Returns the cause of an error that the decoder has reported.
    pub fn explain(&self, error: impl Display) -> Error {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.unwrap_or_else(|| self.file.damaged(format!("it cannot be decoded ({error})")))
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for Source {
    type T = SequentialReader<Source>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(SequentialReader { file: self.clone(), at: start.min(self.len()), buffered: Bytes::new() })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.file.get_bytes(start, length).map_err(|error| {
            let text = error.to_string();
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(from_parquet(error));
            ParquetError::General(text)
        })
    }
}

/// Reads a file from some offset on. The library reads the header of a Parquet page byte by byte, so this takes at least
/// the rest of a checksummed page at a time.
pub struct SequentialReader<F> {
    file: F,
    /// The offset of the first byte after `buffered`.
    at: u64,
    buffered: Bytes,
}

impl<F: ChunkReader> Read for SequentialReader<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.buffered.is_empty() {
            let end = (self.at + buffer.len() as u64).next_multiple_of(Paging::Separate.page_bytes() as u64);
            let len = end.min(self.file.len()) - self.at;
            let bytes = self.file.get_bytes(self.at, len as usize);
            self.buffered = bytes.map_err(|error| io::Error::other(from_parquet(error)))?;
            self.at += len;
        }
        (&mut self.buffered).reader().read(buffer)
    }
}
