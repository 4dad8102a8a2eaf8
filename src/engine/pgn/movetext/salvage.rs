//! Supports the option `salvage`, which keeps a game up to its first move that cannot be played.
//!
//! This file decides which defects allow that, and finds the game's result in the text that is dropped.

use super::spelling;
use crate::chess::Outcome;
use crate::pgn::Defect;
use crate::pgn::text::line_end;

/// The name of the tag that marks a game as cut short. Its value describes the defect.
pub const CUT_TAG: &str = "Cut";

/// Returns whether the moves before the defect can be trusted. Garbled text may be another language, or no game at all.
pub fn is_possible_at(defect: &Defect) -> bool {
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
