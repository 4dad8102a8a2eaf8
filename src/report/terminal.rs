//! Text that is safe and easy to read in a terminal.

use std::borrow::Cow;

/// Control characters, and the marks that reorder text, can make a terminal show what is not there.
pub fn is_unsafe(letter: char) -> bool {
    (letter.is_control() && letter != '\n' && letter != '\t')
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each unsafe character spelled as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spelled = |letter: char| {
        if is_unsafe(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.to_string() }
    };
    Cow::Owned(text.chars().map(spelled).collect())
}

/// `34,503,182`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// The text with some of its spaces turned into line ends, so that lines have about `width` letters.
pub fn wrapped(text: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
