//! Finds moves in text that is not preceded by tags.
//!
//! Files may hold bare movetext, or prose between games. These heuristics tell the two apart, so that a game is not
//! dropped as prose. Offsets are in bytes from the start of the given text.

use super::movetext::spelling;
use super::movetext::words::word_starts;
use super::text::{count_lines, line_end};

/// Returns the digits of the move number at the start of `text`, if a dot and a move follow them.
pub fn numbered_move(text: &[u8]) -> Option<&[u8]> {
    let (number, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let gap = rest.iter().take(8).take_while(|byte| matches!(byte, b'.' | b' ' | b'\n')).count();
    let is_move = |text| spelling::is_move(text) || spelling::has_foreign_letter(text);
    (!number.is_empty() && rest[..gap].contains(&b'.') && is_move(&rest[gap..])).then_some(number)
}

fn begins_line(text: &[u8], at: usize) -> bool {
    text[..at].iter().rfind(|&&byte| byte != b' ' && byte != b'\t').is_none_or(|&byte| byte == b'\n')
}

/// Returns the offset of the first line that begins with a numbered move, with two moves, or with a comment and then
/// move 1.
pub fn untagged_game(text: &[u8]) -> Option<usize> {
    let two_moves =
        |text: &[u8]| word_starts(text).take(2).filter(|&at| spelling::is_move(&text[at..])).count() == 2;
    word_starts(text).find_map(|at| {
        if begins_line(text, at) {
            (numbered_move(&text[at..]).is_some() || two_moves(&text[at..])).then_some(at)
        } else if numbered_move(&text[at..]) == Some(b"1") && text[..at].trim_ascii_end().ends_with(b"}") {
            memchr::memrchr(b'{', &text[..at]).filter(|&comment| begins_line(text, comment))
        } else {
            None
        }
    })
}

/// Returns the offset of the next move 1 that begins a line, after the line that holds `from`.
pub fn next_untagged_game(text: &[u8], from: usize) -> Option<usize> {
    let after = line_end(text, from);
    let first_move = |&at: &usize| begins_line(text, at) && numbered_move(&text[at..]) == Some(b"1");
    word_starts(&text[after..]).map(|at| after + at).find(first_move)
}

/// Returns the offset of a move that continues a game past its result. `tail` is the text after the result. The move
/// must be on the result's line or, if it is numbered, on the next.
pub fn stray_move(tail: &[u8]) -> Option<usize> {
    let at = word_starts(tail).next()?;
    match numbered_move(&tail[at..]) {
        _ if tail[..at].contains(&b'(') => None,
        Some(number) => (number != b"1" && count_lines(&tail[..at]) < 2).then_some(at),
        None => (at < line_end(tail, 0) && spelling::is_move(&tail[at..])).then_some(at),
    }
}
