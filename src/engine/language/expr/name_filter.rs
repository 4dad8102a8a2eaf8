//! This module defines the tests of texts: of a player's name, of an opening's name, and of any text against a
//! [`Glob`].
//!
//! People seldom type a name as a file spells it. So a player can also be sought as a person, and an opening by some of
//! its words, whatever their order, case and accents.

use crate::chess::{NameQuery, NameWord};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PlayerTest {
    /// The whole name fits a pattern.
    Pattern(Glob),
    /// The player is somebody whom the query finds in the corpus.
    Person(NameQuery),
}

impl PlayerTest {
    pub fn text(&self) -> &str {
        match self {
            PlayerTest::Pattern(pattern) => pattern.as_str(),
            PlayerTest::Person(query) => query.text(),
        }
    }
}

/// The words that the name of an opening must have, in any order. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpeningWords {
    text: String,
    words: Vec<NameWord>,
}

impl OpeningWords {
    /// The limit on the words sought. No name has more, and every word sought is compared with every word of a name.
    const MOST_WORDS: usize = 32;

    /// Returns `None` if `text` has no word, or too many.
    pub fn new(text: &str) -> Option<OpeningWords> {
        let words = NameWord::split(text);
        (1..=OpeningWords::MOST_WORDS)
            .contains(&words.len())
            .then(|| OpeningWords { text: text.to_owned(), words })
    }

    /// Returns the words as they were typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn are_in(&self, name: &str) -> bool {
        let is_same = |a: &NameWord, b: &NameWord| {
            let mut pair = [a.text(), b.text()];
            pair.sort_unstable();
            a.equals(b) || matches!(pair, ["defence", "defense"] | ["center", "centre"])
        };
        let written = NameWord::split(name);
        self.words.iter().all(|asked| written.iter().any(|word| is_same(asked, word)))
    }
}

/// A pattern in which `*` stands for any run of characters. It must match the whole text, and ignores letter case.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_is_found_by_its_words() {
        let finds = |words, name| OpeningWords::new(words).unwrap().are_in(name);
        assert!(finds("grunfeld defence", "Grünfeld Defense: Exchange Variation"));
        assert!(finds("Gruenfeld", "Grünfeld Defense: Exchange Variation"));
        assert!(finds("Sämisch kings indian", "King's Indian Defense: Sämisch Variation"));
        assert!(!finds("Slav", "Sicilian Defense: Dragon Variation, Yugoslav Attack"));
    }
}
