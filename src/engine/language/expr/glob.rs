//! Matches names, tags and comments against patterns in which `*` stands for any run of characters.
//!
//! A pattern must match the whole text, and letter case is ignored.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Glob(String);

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // `str::to_lowercase` would choose the form of a sigma by its position in the word.
    text.chars().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

impl Glob {
    pub fn new(pattern: &str) -> Glob {
        Glob(fold(pattern))
    }

    /// Returns the pattern in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = fold(text);
        let mut parts = self.0.split('*');
        let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else {
            return false;
        };
        let Some(last) = parts.next_back() else {
            return rest.is_empty();
        };
        let rest = parts.try_fold(rest, |rest, part| rest.split_once(part).map(|(_, after)| after));
        rest.is_some_and(|rest| rest.ends_with(last))
    }
}
