//! This module reads the texts of a Scid database.

use std::borrow::Cow;

use crate::input::databases::stored::DatabaseOptions;

/// Decodes a name, a tag or a comment. As in Scid itself, one text may have letters of both UTF-8 and Windows-1252.
pub fn decode_text(bytes: &[u8], options: DatabaseOptions) -> Cow<'_, str> {
    if bytes.is_ascii() || options.encoding.is_some() {
        return options.text(bytes);
    }
    let parts = bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), options.text(chunk.invalid())]);
    Cow::Owned(parts.collect())
}

/// Takes the bytes up to the next zero, and that zero. Returns `None` if there is none.
pub fn terminated<'a>(data: &mut &'a [u8]) -> Option<&'a [u8]> {
    data.split_off(..=memchr::memchr(0, data)?)?.split_last().map(|(_, text)| text)
}
