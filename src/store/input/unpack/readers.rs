//! This module defines the readers that wrap an input while it is unpacked: to look ahead, to count its bytes for the
//! progress bar, and to decode streams that are padded with zeros.
//!
//! Each passes on the errors of the reader inside it as they are, so that a cut or damage is still recognised.

use std::fs::File;
use std::io::{self, BufRead, Cursor, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use parquet::file::reader::{ChunkReader, Length};

/// A reader that reads the first bytes of a stream ahead, so that its format can be detected without seeking. It then
/// gives the same bytes, and the same error, as the stream would have given.
pub struct Peeked<R> {
    head: Cursor<Vec<u8>>,
    /// An error that ended the head early. It is returned after the head, so that the bytes before it can be salvaged.
    error: Option<io::Error>,
    rest: R,
}

impl<R: Read> Peeked<R> {
    pub fn new(mut input: R, len: u64) -> Peeked<R> {
        let mut head = Vec::new();
        let error = input.by_ref().take(len).read_to_end(&mut head).err();
        Peeked { head: Cursor::new(head), error, rest: input }
    }

    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Leaves out the first bytes of the head.
    pub fn skip(&mut self, len: usize) {
        self.head.set_position(len as u64);
    }

    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.head.read(buffer)?;
        if len > 0 || buffer.is_empty() {
            return Ok(len);
        }
        match self.error.take() {
            Some(error) => Err(error),
            None => self.rest.read(buffer),
        }
    }
}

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

/// Decodes one stream after another with `D`, which reads no further than the end of its stream.
///
/// The tar of macOS pads what it writes to standard output with zeros. `gzip` and `tar` pass over them, but the
/// decoders for several streams take them for a damaged stream.
pub struct PaddedStreams<R, D> {
    /// The decoder of the current stream, or `None` after the last stream.
    decoder: Option<D>,
    begin: Box<dyn Fn(R) -> io::Result<D>>,
    into_input: fn(D) -> R,
}

impl<R: BufRead, D: Read> PaddedStreams<R, D> {
    pub fn new(
        input: R,
        begin: impl Fn(R) -> io::Result<D> + 'static,
        into_input: fn(D) -> R,
    ) -> io::Result<PaddedStreams<R, D>> {
        Ok(PaddedStreams { decoder: Some(begin(input)?), begin: Box::new(begin), into_input })
    }
}

impl<R: BufRead, D: Read> Read for PaddedStreams<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let len = decoder.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            if let Some(mut input) = self.decoder.take().map(self.into_input)
                && skip_zeros(&mut input)?
            {
                self.decoder = Some((self.begin)(input)?);
            }
        }
        Ok(0)
    }
}

/// Passes over zeros, and says whether anything follows them.
pub fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(zeros);
    }
}
