//! Defines the tests of a player's name and of an opening's name.
//!
//! People seldom type a name as a file spells it. So a player can also be sought as a person, and an opening by some of
//! its words, whatever their order, case and accents.

use super::Glob;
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
