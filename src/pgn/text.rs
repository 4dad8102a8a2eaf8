//! Encodings, and the Unicode spellings of what PGN writes in ASCII.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// Turns UTF-16, with or without a byte-order mark, into UTF-8. Other bytes pass unchanged.
pub fn decoded<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    input.by_ref().take(64).read_to_end(&mut head)?;
    let ascii_in = |half: usize| {
        let units = head.chunks_exact(2);
        units.len() * 3 / 4 < units.filter(|unit| unit[half] != 0 && unit[1 - half] == 0).count()
    };
    let encoding = match head[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(io::Error::other("the text is UTF-32; save it as UTF-8"));
        }
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if ascii_in(0) => Some(UTF_16LE),
        _ if ascii_in(1) => Some(UTF_16BE),
        _ => None,
    };
    let whole = Cursor::new(head).chain(input);
    Ok(match encoding {
        // Given a buffer of a few bytes, the decoder would lose the end of a last, broken character.
        Some(_) => Box::new(BufReader::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(whole))),
        None => Box::new(whole),
    })
}

/// A whole text file in any of the encodings of PGN, with `\n` for every kind of line end.
/// `-` is standard input.
pub fn read_text_file(path: &Path) -> Result<String> {
    let text =
        if path == Path::new("-") { read_text(io::stdin()) } else { File::open(path).and_then(read_text) };
    text.map_err(Error::at(path))
}

fn read_text(input: impl Read) -> io::Result<String> {
    const MAX_BYTES: u64 = 64 << 20;
    let mut bytes = Vec::new();
    if decoded(input)?.take(MAX_BYTES).read_to_end(&mut bytes)? as u64 == MAX_BYTES {
        return Err(io::Error::other("the text is longer than the limit of 64 MiB"));
    }
    Ok(decode(&bytes).replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n"))
}

/// UTF-8 where the bytes are that, else Windows-1252. Joined files mix the two.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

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
