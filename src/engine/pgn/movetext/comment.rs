//! This module finds the end of a PGN comment, and parses the commands in it, such as `[%clk 0:03:00]` and `[%eval
//! 0.35]`.
//!
//! A comment that lacks its `}` would swallow the games after it. The splitter and the parser both use [`extent`] to
//! detect that, so they agree on where a comment ends.

use std::borrow::Cow;

use shakmaty::Color;

use crate::chess::{Clock, Eval};
use crate::pgn::limits;
use crate::pgn::tags::pair;

/// The result of looking for the end of a comment.
pub enum CommentEnd {
    /// The comment has `len` bytes, including both braces. `nested` is true if it holds another `{`.
    Closed { len: usize, nested: bool },
    /// The comment is never closed. `resume` is the offset of the next game, if one begins within the size limit.
    Open { resume: Option<usize> },
    /// The bytes end before it is clear whether the comment is closed.
    Unfinished,
}

/// Measures the comment at the `{` that begins `bytes`. A comment may quote the tags of a game;
/// but if another comment opens after such tags, this one was left open.
pub fn extent(bytes: &[u8]) -> CommentEnd {
    let window = &bytes[..bytes.len().min(limits::COMMENT_BYTES)];
    let mut from = 1;
    while let Some(found) = memchr::memchr2(b'{', b'}', &window[from..]) {
        let at = from + found;
        if window[at] == b'}' {
            return CommentEnd::Closed { len: at + 1, nested: from > 1 };
        }
        if let Some(tag) = pair::first_on_a_line(&window[from..at]) {
            return CommentEnd::Open { resume: Some(from + tag) };
        }
        from = at + 1;
    }
    if window.len() < limits::COMMENT_BYTES {
        CommentEnd::Unfinished
    } else {
        CommentEnd::Open { resume: pair::first_on_a_line(window) }
    }
}

/// Returns the name and the value of each `[%name value]` command in a comment.
pub fn commands(comment: &[u8]) -> impl Iterator<Item = (&[u8], Cow<'_, [u8]>)> {
    memchr::memchr_iter(b'%', comment).filter_map(|at| {
        let command = &comment[at + 1..comment.len().min(at + 64)];
        let command = &command[..command.iter().position(|&byte| byte == b']')?];
        let (name, value) = command.split_at(command.iter().position(|byte| !byte.is_ascii_alphabetic())?);
        Some((name, without_spaces(value.trim_ascii())))
    })
}

/// Removes line wrapping from a value. Some programs break a line after any punctuation in a value, and others then
/// turn the break into a space.
fn without_spaces(value: &[u8]) -> Cow<'_, [u8]> {
    let is_sign = |byte: u8| matches!(byte, b':' | b'.' | b',' | b'-' | b'#');
    let is_break =
        |pair: &[u8]| (is_sign(pair[0]) && pair[1] == b' ') || (pair[0] == b' ' && pair[1] == b':');
    if value.contains(&b'\n') || value.windows(2).any(is_break) {
        value.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
    } else {
        Cow::Borrowed(value)
    }
}

/// Parses a time written as `h:mm:ss`, `mm:ss` or seconds, with an optional fraction.
pub fn clock(value: &[u8]) -> Option<Clock> {
    let mut parts = value.splitn(2, |&byte| byte == b'.' || byte == b',');
    let mut seconds = 0u64;
    for field in parts.next()?.split(|&byte| byte == b':') {
        seconds = seconds.checked_mul(60)?.checked_add(digits(field)?)?;
    }
    let millis = match parts.next() {
        Some(fraction) => {
            digits(&fraction[..fraction.len().min(3)])? * 10u64.pow(3 - fraction.len().min(3) as u32)
        }
        None => 0,
    };
    Clock::from_millis(seconds.checked_mul(1000)?.checked_add(millis)?)
}

/// Returns whether a clock such as `1:30` could also be hours and minutes.
pub fn may_be_hours(value: &[u8]) -> bool {
    matches!(value, [_, b':', _, _] | [_, _, b':', _, _])
}

/// Parses an evaluation in pawns such as `-0.35`, or a mate such as `#-3`, with an optional `,depth`. A whole number
/// with a depth is in centipawns, as ChessBase writes them. `#0` means that `turn`, the side to move, is mated.
pub fn eval(value: &[u8], turn: Color) -> Option<Eval> {
    let mut fields = str::from_utf8(value).ok()?.split(',');
    let (text, has_depth) = (fields.next()?.trim(), fields.next().is_some());
    if let Some(mate) = text.strip_prefix('#') {
        let moves: i16 = mate.parse().ok()?;
        let winner = if moves == 0 { !turn } else { Color::from_white(moves > 0) };
        return Some(Eval::from_mate(winner, moves.unsigned_abs()));
    }
    if let Some(mate) = text.parse().ok().and_then(|value| chessbase_mate(value, turn)) {
        return Some(mate);
    }
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let centipawns = if has_depth && !text.contains('.') { number } else { number * 100.0 };
    Some(Eval::from_centipawns(centipawns.round() as i32))
}

/// Decodes a ChessBase mate score, or returns `None` if `value` is not one. ChessBase writes a mate as 32767 or 30000,
/// minus the plies to it. A mate on the board has the same sign whoever is mated, so the side to move, `turn`, decides
/// that.
pub fn chessbase_mate(value: i32, turn: Color) -> Option<Eval> {
    const MATES: [u32; 2] = [30_000, 32_767];
    const LONGEST_MATE: u32 = 1000;
    let plies_to = |mate: u32| mate.checked_sub(value.unsigned_abs()).filter(|&plies| plies <= LONGEST_MATE);
    Some(match MATES.into_iter().find_map(plies_to)? {
        0 => Eval::from_mate(!turn, 0),
        plies => Eval::from_mate(Color::from_white(value > 0), plies.div_ceil(2) as u16),
    })
}

/// Parses a number of 1 to 12 ASCII digits.
pub fn digits(bytes: &[u8]) -> Option<u64> {
    let valid = (1..=12).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit);
    valid.then(|| bytes.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0')))
}
