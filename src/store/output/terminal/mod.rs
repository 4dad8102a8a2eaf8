//! This module makes text safe and easy to read in a terminal.
//!
//! Names, tags and comments come from other people's files, and may contain escape sequences. [`printable`] neutralises
//! those. The other functions wrap paragraphs.

pub mod board;
pub mod colors;
pub mod pager;
pub mod spinner;

use std::borrow::Cow;

use textwrap::WordSplitter;

/// Returns whether a character can make a terminal show what is not there. That holds for control characters other than
/// newline and tab, and for the marks that reorder text.
pub fn is_unsafe(letter: char) -> bool {
    (letter.is_control() && letter != '\n' && letter != '\t')
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces each unsafe character by an escape such as `\u001b`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spelled = |letter: char| {
        if is_unsafe(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.to_string() }
    };
    Cow::Owned(text.chars().map(spelled).collect())
}

/// Returns the rules for wrapping text at `width` columns. No line ends at a hyphen, as dates and moves contain them.
pub fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).word_splitter(WordSplitter::NoHyphenation)
}

/// Wraps text at spaces, so that its lines have at most `width` columns. A longer word stays whole.
pub fn wrapped(text: &str, width: usize) -> String {
    textwrap::fill(text, wrapping(width).break_words(false))
}
