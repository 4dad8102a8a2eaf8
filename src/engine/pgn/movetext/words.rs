//! This module scans movetext for words that look like moves or results, without playing them.
//!
//! These tests need no position, so they can tell movetext from prose before a game is parsed. Files may hold bare
//! movetext, or prose between games, and a game must not be dropped as prose. Offsets are in bytes from the start of the
//! given text. The option `salvage` also scans the text that it drops, to find the result of the game. The moves of a
//! variation's text are listed here too, as they are written.

use std::ops::ControlFlow;

use pgn_reader::{Reader, SanPlus, Visitor};

use super::spelling::{self, in_word};
use crate::chess::Outcome;
use crate::pgn::text::{AsciiText, count_lines, line_end};
use crate::pgn::{Defect, limits};

/// Returns the offsets at which words begin, outside comments and lines escaped with `%`.
pub fn word_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            match *text.get(at)? {
                b'{' => at += memchr::memchr(b'}', &text[at..])?,
                b';' => at = line_end(text, at),
                b'%' if at == 0 || text[at - 1] == b'\n' => at = line_end(text, at),
                byte if in_word(byte) => {
                    at += text[at..].iter().take_while(|&&byte| in_word(byte)).count();
                    return Some(start);
                }
                _ => at += 1,
            }
        }
    })
}

/// Returns whether the text has a move or a result outside its comments.
pub fn has_game_words(text: &[u8]) -> bool {
    word_starts(text).any(|at| spelling::is_move(&text[at..]) || spelling::outcome(&text[at..]).is_some())
}

/// Returns whether a word is a move, a move number or a result.
pub fn is_movetext_word(word: &str) -> bool {
    let rest = word.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start_matches('.');
    let is_number = rest.is_empty() && word.starts_with(|first: char| first.is_ascii_digit());
    is_number
        || spelling::is_move(word.as_bytes())
        || spelling::is_move(rest.as_bytes())
        || spelling::outcome(word.as_bytes()).is_some()
}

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

/// The name of the tag that marks a game as cut short. Its value describes the defect.
pub const CUT_TAG: &str = "Cut";

/// Returns whether the moves before the defect can be trusted. Garbled text may be another language, or no game at all.
pub fn can_salvage_at(defect: &Defect) -> bool {
    matches!(defect, Defect::IllegalMove(_) | Defect::AmbiguousMove(_) | Defect::NullMove(_))
}

/// Returns the first result outside comments and variations, and the offset after it.
pub fn closing_result(text: &[u8]) -> Option<(Outcome, usize)> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        let begins_word = !text[..at].last().is_some_and(|&byte| spelling::in_word(byte) || byte == b'-');
        match *text.get(at)? {
            b'{' => at += memchr::memchr(b'}', &text[at..])?,
            b';' => at = line_end(text, at) - 1,
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ if depth == 0
                && begins_word
                && let Some((outcome, len)) = spelling::outcome(&text[at..]) =>
            {
                return Some((outcome, at + len));
            }
            _ => {}
        }
        at += 1;
    }
}

/// Returns the moves of a variation in SAN, without move numbers, comments or nested variations. Nothing
/// checks that they are legal.
pub fn variation_moves(text: &str) -> String {
    let ascii = AsciiText::new(text.as_bytes());
    // An empty line would end the game for this reader.
    let lines: Vec<&[u8]> =
        ascii.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).collect();
    let movetext = lines.join(&b'\n');
    let mut reader = Reader::build(&movetext[..])
        .set_supported_comment_length(movetext.len().min(limits::COMMENT_BYTES))
        .finish();
    reader.read_game(&mut MoveLister).ok().flatten().unwrap_or_default().join(" ")
}

struct MoveLister;

impl Visitor for MoveLister {
    type Tags = ();
    type Movetext = Vec<String>;
    type Output = Vec<String>;

    fn begin_tags(&mut self) -> ControlFlow<Vec<String>> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<Vec<String>, Vec<String>> {
        ControlFlow::Continue(Vec::new())
    }

    fn san(&mut self, moves: &mut Vec<String>, san: SanPlus) -> ControlFlow<Vec<String>> {
        moves.push(san.to_string());
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, moves: Vec<String>) -> Vec<String> {
        moves
    }
}
