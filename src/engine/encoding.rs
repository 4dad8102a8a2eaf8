//! This module decodes the bytes of users' files to UTF-8.
//!
//! PGN files come in UTF-8, Windows-1252 and UTF-16, and rarely say which. Unless the user names an encoding, a
//! byte-order mark identifies UTF-16, and other text is read as UTF-8 if it is valid and as Windows-1252 if it is not.
//! No sequence of bytes is an error.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::Invalid;
use crate::{Error, Result};

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an encoding; use a label such as windows-1251, iso-8859-2, koi8-r or shift_jis")]
pub struct UnknownEncoding(String);

impl Invalid for UnknownEncoding {}

pub fn for_label(label: &str) -> Result<&'static Encoding, UnknownEncoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| UnknownEncoding(label.to_owned()))
}

/// Returns a reader that converts `input` from `encoding` to UTF-8. A byte-order mark overrules `encoding`.
pub fn decoded_from<'a>(input: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(input);
    // Given a buffer of a few bytes, the decoder would lose the end of a last, broken character.
    Box::new(BufReader::new(decoder))
}

/// Turns text that begins with the byte-order mark of UTF-16 into UTF-8. Other bytes pass unchanged.
pub fn decoded(input: impl Read) -> impl Read {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

/// Reads a whole text file in any of the encodings of PGN, and turns every kind of line end into `\n`. The path `-`
/// means standard input.
pub fn read_text_file(path: &Path) -> Result<String> {
    let text =
        if path == Path::new("-") { read_text(io::stdin()) } else { File::open(path).and_then(read_text) };
    text.map_err(Error::at(path))
}

fn read_text(input: impl Read) -> io::Result<String> {
    const MAX_BYTES: u64 = 64 << 20;
    let mut bytes = Vec::new();
    if decoded(input).take(MAX_BYTES).read_to_end(&mut bytes)? as u64 == MAX_BYTES {
        return Err(io::Error::other("the text is longer than the limit of 64 MiB"));
    }
    Ok(decode(&bytes).replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Decodes the bytes as UTF-8 if they are valid, and otherwise as Windows-1252. Concatenated files mix the two.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
