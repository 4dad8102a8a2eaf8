//! This module provides helpers for blanks and lines, and converts the Unicode spellings of movetext to ASCII.
//!
//! Movetext from books and web pages has figurines, typographic dashes and the like. [`AsciiText`] lets the parser work
//! on ASCII, and maps offsets back so that comments and refused games keep their original text.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::{Deref, Range};

use crate::chess::Nag;
use crate::encoding::decode;

/// Returns the number of blank bytes at the start: white space, control bytes, no-break and zero-width spaces, and
/// byte-order marks.
#[inline]
pub fn blank_prefix(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let [0..=b' ' | 0x7f | 0xa0, tail @ ..]
    | [0xc2, 0xa0 | 0x85, tail @ ..]
    | [0xef, 0xbb, 0xbf, tail @ ..]
    | [0xe2, 0x80, 0x80..=0x8f | 0xa8 | 0xa9 | 0xaf, tail @ ..] = rest
    {
        rest = tail;
    }
    bytes.len() - rest.len()
}

/// Returns the offset of the end of the line that holds `from`.
pub fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Movetext with its figurines, dashes, fractions and annotation signs respelled in ASCII, line for
/// line. Letters that mean nothing in a move stay, so that the move is reported.
pub struct AsciiText<'a> {
    original: &'a [u8],
    ascii: Cow<'a, [u8]>,
    /// The pairs of offsets, in `ascii` and in `original`, after each character whose length changed.
    shifts: Vec<(usize, usize)>,
}

impl<'a> AsciiText<'a> {
    pub fn new(original: &'a [u8]) -> AsciiText<'a> {
        if original.is_ascii() {
            return AsciiText { original, ascii: Cow::Borrowed(original), shifts: Vec::new() };
        }
        let (mut text, mut shifts, mut read) = (String::with_capacity(original.len()), Vec::new(), 0);
        let mut push = |letter: char, original_len: usize| {
            let before = text.len();
            let nag = || Nag::read(letter.encode_utf8(&mut [0; 4]));
            if !letter.is_ascii()
                && let Some(Nag(number)) = nag()
            {
                text.push_str(&format!("${number} "));
            } else if letter == '½' && text.ends_with(|before: char| before.is_ascii_digit()) {
                text.push_str(" 1/2");
            } else if let Some(replacement) = ascii_replacement(letter) {
                text.push_str(replacement);
            } else {
                text.push(letter);
            }
            read += original_len;
            if text.len() - before != original_len {
                shifts.push((text.len(), read));
            }
        };
        for chunk in original.utf8_chunks() {
            chunk.valid().chars().for_each(|letter| push(letter, letter.len_utf8()));
            decode(chunk.invalid()).chars().for_each(|letter| push(letter, 1));
        }
        AsciiText { original, ascii: Cow::Owned(text.into_bytes()), shifts }
    }

    pub fn part_mut(&mut self, part: Range<usize>) -> &mut [u8] {
        &mut self.ascii.to_mut()[part]
    }

    /// Returns the original bytes that correspond to a range of the ASCII text.
    pub fn original(&self, part: Range<usize>) -> &'a [u8] {
        let offset = |at: usize| {
            let passed = self.shifts.partition_point(|&(ascii, _)| ascii <= at);
            let (ascii, original) = self.shifts[..passed].last().copied().unwrap_or((0, 0));
            (original + at - ascii).min(self.original.len())
        };
        let start = if part.start == 0 { 0 } else { offset(part.start) };
        &self.original[start..offset(part.end).max(start)]
    }
}

impl Deref for AsciiText<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.ascii
    }
}

/// Returns the ASCII text that replaces a character, or `None` if the character stays.
fn ascii_replacement(letter: char) -> Option<&'static str> {
    Some(match letter {
        '♔' | '♚' => "K",
        '♕' | '♛' => "Q",
        '♖' | '♜' => "R",
        '♗' | '♝' => "B",
        '♘' | '♞' => "N",
        '♙' | '♟' | '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' | '\u{ad}' | '\u{2060}' => "",
        '\u{2010}'..='\u{2015}' | '−' => "-",
        '½' => "1/2",
        '⁄' => "/",
        '…' => "...",
        '×' | '✕' | 'х' => "x",
        'О' | 'Ο' => "O",
        'Ⅾ' => " ",
        // A replacement character may have been a figurine, and the rest would pass for a pawn move.
        _ if letter.is_ascii() || letter.is_alphabetic() || letter == char::REPLACEMENT_CHARACTER => {
            return None;
        }
        _ => " ",
    })
}

/// A reader that converts the line ends `\r\n` and `\r` to `\n`, so that the parser need know only `\n`. It does so even
/// if a `\r\n` is split between two reads.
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

/// Returns the letters and digits of a text in lower case, by which its spellings can be compared.
pub fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
