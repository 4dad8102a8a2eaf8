//! Converts the line ends `\r\n` and `\r` to `\n` while a stream is read, so that the parser need know only `\n`.

use std::io::{self, Read};

/// A reader that normalises line ends, even if a `\r\n` is split between two reads.
pub struct UnixLineEnds<R> {
    input: R,
    after_carriage_return: bool,
}

impl<R> UnixLineEnds<R> {
    pub fn new(input: R) -> UnixLineEnds<R> {
        UnixLineEnds { input, after_carriage_return: false }
    }

    /// Normalises the line ends of `bytes` in place, and returns the new length. `bytes` must not be empty.
    fn unify(&mut self, bytes: &mut [u8]) -> usize {
        let split_pair = self.after_carriage_return && bytes[0] == b'\n';
        self.after_carriage_return = bytes.last() == Some(&b'\r');
        let (mut read, mut write) = (usize::from(split_pair), 0);
        while read < bytes.len() {
            let found = memchr::memchr(b'\r', &bytes[read..]).map(|found| read + found);
            let end = found.map_or(bytes.len(), |found| found + 1);
            if read != write {
                bytes.copy_within(read..end, write);
            }
            write += end - read;
            read = end;
            if found.is_some() {
                bytes[write - 1] = b'\n';
                read += usize::from(bytes.get(read) == Some(&b'\n'));
            }
        }
        write
    }
}

impl<R: Read> Read for UnixLineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.input.read(buffer)?;
            if len == 0 {
                return Ok(0);
            }
            let len = self.unify(&mut buffer[..len]);
            if len > 0 {
                return Ok(len);
            }
        }
    }
}
