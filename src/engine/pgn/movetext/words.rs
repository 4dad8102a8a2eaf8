//! Scans movetext for words that look like moves or results, without playing them.
//!
//! These tests need no position, so they can tell movetext from prose before a game is parsed.

use super::spelling::{self, in_word};
use crate::pgn::text::line_end;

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
