//! The bytes of users' files as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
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

/// As UTF-8. A byte-order mark overrules `encoding`.
pub fn decoded_from<'a>(input: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(input);
    // Given a buffer of a few bytes, the decoder would lose the end of a last, broken character.
    Box::new(BufReader::new(decoder))
}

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
        Some(encoding) => decoded_from(whole, encoding),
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

/// Of one line of a table, without the spaces around them.
pub fn cells(line: &str, delimiter: u8) -> Vec<String> {
    // People type a space after a comma, and then the quote that follows would not count.
    let line = line.trim_start_matches(' ').replace("\", \"", "\",\"");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .buffer_capacity(256)
        .from_reader(line.as_bytes());
    let row = reader.records().next().and_then(Result::ok).unwrap_or_default();
    row.iter().map(|cell| cell.trim().to_owned()).collect()
}
