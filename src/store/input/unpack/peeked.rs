//! Reads the first bytes of a stream ahead, so that its format can be detected without seeking.
//!
//! The reader then gives the same bytes, and the same error, as the stream would have given.

use std::io::{self, Cursor, Read};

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
