//! Blanks and lines, and the Unicode spellings of what PGN writes in ASCII.

use std::borrow::Cow;

use crate::encoding::decode;

/// The number of blank bytes at the start: white space, control bytes, no-break and zero-width
/// spaces, and byte-order marks.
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

/// The offset of the end of the line that holds `from`.
pub fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Respells figurines, dashes, fractions and annotation signs in ASCII, line for line.
/// Letters that mean nothing in a move stay, so that the move is reported.
pub fn asciify(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.is_ascii() {
        return Cow::Borrowed(bytes);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars().chain(decode(chunk.invalid()).chars()) {
            match ascii_twin(letter) {
                Some(twin) => text.push_str(twin),
                None => text.push(letter),
            }
        }
    }
    Cow::Owned(text.into_bytes())
}

fn ascii_twin(letter: char) -> Option<&'static str> {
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
        'Δ' | 'Ⅾ' => " ",
        // A replacement character may have been a figurine, and the rest would pass for a pawn move.
        _ if letter.is_ascii() || letter.is_alphabetic() || letter == char::REPLACEMENT_CHARACTER => {
            return None;
        }
        _ => " ",
    })
}
