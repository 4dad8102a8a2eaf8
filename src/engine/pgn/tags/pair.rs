//! This module parses one tag pair, such as `[White "Carlsen"]`.
//!
//! A well-formed pair takes a fast path. A slow path accepts what hand-edited files have: missing or typographic
//! quotes, unescaped quotes, a missing bracket, and a value that is wrapped over lines.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, u8x16};

use crate::encoding::decode;
use crate::pgn::limits;
use crate::pgn::text::{blank_prefix, line_end};

/// A tag pair as it is written.
pub struct RawTag<'a> {
    pub name: &'a [u8],
    value: &'a [u8],
    /// The number of bytes from `[` to the end of the pair.
    pub len: usize,
    /// Whether the pair is exactly `[Name "value"]`, with only letters in the name and no escape in the value.
    is_tidy: bool,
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
#[inline(always)]
pub fn read(bytes: &[u8]) -> Option<RawTag<'_>> {
    read_short(bytes).or_else(|| read_any(bytes))
}

/// The number of bytes that [`read_short`] looks at. Nearly every pair fits in them.
const SHORT_BYTES: usize = 48;

/// Parses a short and tidy pair with vector comparisons, as loops over its bytes would be mispredicted at their ends.
#[inline(always)]
fn read_short(bytes: &[u8]) -> Option<RawTag<'_>> {
    let window: &[u8; SHORT_BYTES] = bytes.first_chunk()?;
    let (letters, stops) = dispatch!(Level::baseline(), simd => letters_and_stops(simd, window));
    let name_end = 1 + (letters >> 1).trailing_ones() as usize;
    let value_start = name_end + 2;
    let value_end = value_start + (stops >> value_start).trailing_zeros() as usize;
    let is_tidy = name_end > 1
        && window.get(name_end..value_start)? == b" \""
        && window.get(value_end..value_end + 2)? == b"\"]";
    is_tidy.then(|| RawTag {
        name: &bytes[1..name_end],
        value: &bytes[value_start..value_end],
        len: value_end + 2,
        is_tidy,
    })
}

/// Returns a bit for each ASCII letter among the first 16 bytes, and a bit for each quote, backslash or line end.
#[inline(always)]
fn letters_and_stops<S: Simd>(simd: S, window: &[u8; SHORT_BYTES]) -> (u64, u64) {
    let vector = |at: usize| u8x16::from_slice(simd, &window[at..at + 16]);
    let letters = ((vector(0) | 0x20) - b'a').simd_lt(26).to_bitmask();
    let mut stops = 0;
    for at in (0..SHORT_BYTES).step_by(16) {
        let bytes = vector(at);
        stops |= (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_eq(b'\n')).to_bitmask() << at;
    }
    (letters, stops)
}

fn read_any(bytes: &[u8]) -> Option<RawTag<'_>> {
    let bytes = &bytes[..bytes.len().min(limits::TAG_BYTES)];
    let letters = bytes.iter().skip(1).take(32).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let is_tidy = letters > 0 && bytes[1 + letters..].starts_with(b" \"");
    let (name, rest) = if is_tidy { (&bytes[1..=letters], letters + 2) } else { name(bytes) };
    if bytes.get(rest) == Some(&b'"') {
        let value = &bytes[rest + 1..];
        if let Some(end) = memchr::memchr3(b'"', b'\\', b'\n', value)
            && value[end..].starts_with(b"\"]")
        {
            return Some(RawTag { name, value: &value[..end], len: rest + end + 3, is_tidy });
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
    let tag = |value_end: usize, len: usize| {
        Some(RawTag { name, value: &bytes[start..value_end], len, is_tidy: false })
    };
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

/// Returns false if the name is not a well-known one in an unusual letter case. It must have only ASCII letters.
#[inline(always)]
fn may_be_miscased(name: &[u8]) -> bool {
    match name {
        b"Event" | b"Site" | b"Date" | b"Round" | b"White" | b"Black" | b"Result" | b"WhiteElo"
        | b"BlackElo" | b"ECO" => false,
        _ => USUAL_NAMES
            .iter()
            .any(|usual| usual.as_bytes().eq_ignore_ascii_case(name) && usual.as_bytes() != name),
    }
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
        let name = decode(self.name);
        usual_name(&name).map_or(name, Cow::Borrowed)
    }

    /// Returns the locations of the name and the value in `section`, which must hold the pair, if both can be kept just
    /// as they are written there. Otherwise the caller needs [`usual_name`](Self::usual_name) and
    /// [`value`](Self::value).
    #[inline(always)]
    pub fn verbatim_in(&self, section: &[u8]) -> Option<(Range<usize>, Range<usize>)> {
        let is_trimmed = self.value.first().is_none_or(u8::is_ascii_graphic)
            && self.value.last().is_none_or(u8::is_ascii_graphic);
        if !self.is_tidy || !is_trimmed || may_be_miscased(self.name) {
            return None;
        }
        let location = |part: &[u8]| {
            let start = part.as_ptr().addr() - section.as_ptr().addr();
            start..start + part.len()
        };
        Some((location(self.name), location(self.value)))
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
