//! A reader that gives `\n` for every kind of line end.

use std::io::{self, Read};

pub struct UnixLineEnds<R> {
    input: R,
    after_carriage_return: bool,
}

impl<R> UnixLineEnds<R> {
    pub fn new(input: R) -> UnixLineEnds<R> {
        UnixLineEnds { input, after_carriage_return: false }
    }

    /// Gives the new length of `bytes`, which are at least one.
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
