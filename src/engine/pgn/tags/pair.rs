//! This module parses one tag pair, such as `[White "Carlsen"]`.
//!
//! A well-formed pair takes a fast path. A slow path accepts what hand-edited files have: missing or typographic
//! quotes, unescaped quotes, a missing bracket, and a value that is wrapped over lines.

use std::borrow::Cow;

use crate::encoding::decode;
use crate::pgn::limits;
use crate::pgn::text::{blank_prefix, line_end};

/// A tag pair as it is written.
pub struct RawTag<'a> {
    pub name: &'a [u8],
    value: &'a [u8],
    /// The number of bytes from `[` to the end of the pair.
    pub len: usize,
}

const QUOTES: [&[u8]; 7] = [b"\"", b"'", "“".as_bytes(), "”".as_bytes(), "„".as_bytes(), b"\x93", b"\x94"];

/// The tag names whose usual spelling is restored, so that `tags['WhiteElo']` finds `WhiteELO` too.
const USUAL_NAMES: [&str; 24] = [
    "Event",
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "WhiteElo",
    "BlackElo",
    "ECO",
    "UTCDate",
    "UTCTime",
    "TimeControl",
    "Termination",
    "Opening",
    "Variation",
    "Variant",
    "FEN",
    "SetUp",
    "WhiteTitle",
    "BlackTitle",
    "EventDate",
    "Annotator",
    "PlyCount",
];

/// Splits `[ Name  rest` into the name and the offset of the rest.
fn name(bytes: &[u8]) -> (&[u8], usize) {
    let spaces = |from: usize| {
        let blank = &bytes[from..from + blank_prefix(&bytes[from..bytes.len().min(from + 64)])];
        let line_end = blank.iter().position(|&byte| byte == b'\n').unwrap_or(blank.len());
        (from + line_end, from + blank.len())
    };
    let (_, start) = spaces(1);
    let in_name =
        |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'.' | b'/');
    let end = start + bytes[start..].iter().take(255).take_while(in_name).count();
    // A pair may span lines, but only a quote shows that the next line belongs to it.
    let (on_this_line, on_any_line) = spaces(end);
    if bytes.get(on_any_line) == Some(&b'"') {
        (&bytes[start..end], on_any_line)
    } else if bytes[..start].contains(&b'\n') {
        (&[], spaces(1).0)
    } else {
        (&bytes[start..end], on_this_line)
    }
}

/// Returns whether the `[` that begins `bytes` clearly opens a tag, and so a game.
pub fn begins(bytes: &[u8]) -> bool {
    let (name, rest) = name(bytes);
    let quoted = QUOTES.iter().any(|quote| bytes[rest..].starts_with(quote));
    name.first().is_some_and(u8::is_ascii_alphabetic) && (quoted || name.eq_ignore_ascii_case(b"Event"))
}

/// Parses the tag at the `[` that begins `bytes`. Returns `None` if it is cut off.
pub fn read(bytes: &[u8]) -> Option<RawTag<'_>> {
    let bytes = &bytes[..bytes.len().min(limits::TAG_BYTES)];
    let letters = bytes.iter().skip(1).take(32).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let is_tidy = letters > 0 && bytes[1 + letters..].starts_with(b" \"");
    let (name, rest) = if is_tidy { (&bytes[1..=letters], letters + 2) } else { name(bytes) };
    if bytes.get(rest) == Some(&b'"') {
        let value = &bytes[rest + 1..];
        if let Some(end) = memchr::memchr3(b'"', b'\\', b'\n', value)
            && value[end..].starts_with(b"\"]")
        {
            return Some(RawTag { name, value: &value[..end], len: rest + end + 3 });
        }
    }
    read_untidy(bytes, name, rest)
}

/// Parses a pair that has escapes or is malformed. `rest` is the offset of the value, or of its opening quote.
#[cold]
fn read_untidy<'a>(bytes: &'a [u8], name: &'a [u8], rest: usize) -> Option<RawTag<'a>> {
    let quote = QUOTES.iter().find(|quote| bytes[rest..].starts_with(quote));
    let start = rest + quote.map_or(0, |quote| quote.len());
    let end = line_end(bytes, start);
    let tag = |value_end: usize, len: usize| Some(RawTag { name, value: &bytes[start..value_end], len });
    let before = |quotes: &[&[u8]], end: usize| {
        let text = bytes[start..end].trim_ascii_end();
        quotes.iter().find_map(|quote| text.strip_suffix(*quote)).map(|value| start + value.len())
    };
    // Inside ASCII double quotes, other kinds of quote are part of the value.
    let before_quote = |end: usize| before(if quote == QUOTES.first() { &QUOTES[..1] } else { &QUOTES }, end);
    let brackets = |end: usize| memchr::memchr_iter(b']', &bytes[start..end]).map(|at| start + at);
    let closers = |end: usize| brackets(end).filter_map(|at| Some((before_quote(at)?, at + 1)));
    let escaped = |at: usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    // A path such as "C:\games\" ends in what only looks like an escaped quote.
    if let Some((value_end, len)) =
        closers(end).find(|&(at, _)| !escaped(at)).or_else(|| closers(end).next_back())
    {
        return tag(value_end, len);
    }
    if let Some(bracket) = brackets(end).next_back() {
        return tag(before(&QUOTES, bracket).unwrap_or(bracket), bracket + 1);
    }
    if end == bytes.len() {
        return None;
    }
    if let Some(value_end) = before_quote(end) {
        return tag(value_end, end);
    }
    // The value is wrapped. It ends before a blank line, and before the next tag.
    let limit = memchr::memchr(b'[', &bytes[end..]).map_or(bytes.len(), |found| end + found);
    let limit = memchr::memmem::find(&bytes[end..limit], b"\n\n").map_or(limit, |found| end + found);
    let (value_end, len) = closers(limit).next()?;
    tag(value_end, len)
}

/// Returns the usual spelling of a well-known tag name in any letter case, or `None` for another name.
pub fn usual_name(name: &str) -> Option<&'static str> {
    USUAL_NAMES.into_iter().find(|usual| usual.eq_ignore_ascii_case(name))
}

/// The kind of a line that begins with a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagLine {
    Plain,
    /// The tag's quotes are doubled or escaped, as in a cell of a table.
    InCell,
}

impl TagLine {
    pub fn from_line(line: &[u8]) -> Option<TagLine> {
        if !line.starts_with(b"[") || !begins(line) {
            return None;
        }
        Some(match line[name(line).1..] {
            [b'"', b'"', b']', ..] => TagLine::Plain,
            [b'"' | b'\\', b'"', ..] => TagLine::InCell,
            _ => TagLine::Plain,
        })
    }
}

impl<'a> RawTag<'a> {
    pub fn usual_name(&self) -> Cow<'a, str> {
        let alike = |usual: &[u8]| usual.len() == self.name.len() && usual[0] == self.name[0] & !0x20;
        let usual = USUAL_NAMES
            .iter()
            .find(|usual| alike(usual.as_bytes()) && usual.as_bytes().eq_ignore_ascii_case(self.name));
        usual.map_or_else(|| decode(self.name), |usual| Cow::Borrowed(usual))
    }

    /// Returns the value, decoded, unescaped and trimmed.
    pub fn value(&self) -> Cow<'a, str> {
        let text = decode(self.value);
        if !self.value.iter().any(|byte| matches!(byte, b'\\' | b'\n')) {
            return match text {
                Cow::Borrowed(text) => Cow::Borrowed(text.trim()),
                Cow::Owned(text) => Cow::Owned(text.trim().to_owned()),
            };
        }
        let unwrapped = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let mut letters = unwrapped.trim().chars().peekable();
        let mut value = String::new();
        while let Some(letter) = letters.next() {
            value
                .push(letters.next_if(|next| letter == '\\' && matches!(next, '"' | '\\')).unwrap_or(letter));
        }
        Cow::Owned(value)
    }
}

/// Returns the offset of the first tag that begins a line, not counting the first line of `bytes`.
pub fn first_on_a_line(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'\n', bytes).find_map(|newline| {
        let line = &bytes[newline + 1..];
        let at = newline + 1 + blank_prefix(&line[..line.len().min(16)]);
        (bytes.get(at) == Some(&b'[') && begins(&bytes[at..])).then_some(at)
    })
}

/// Returns whether a well-known PGN tag begins anywhere in `text`, even if it is cut off.
pub fn has_usual_tag(text: &[u8]) -> bool {
    memchr::memchr_iter(b'[', text).any(|at| {
        let (name, _) = name(&text[at..]);
        begins(&text[at..]) && USUAL_NAMES.iter().any(|usual| usual.as_bytes().eq_ignore_ascii_case(name))
    })
}
