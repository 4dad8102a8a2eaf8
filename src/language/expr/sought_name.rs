//! Names as people type them: of players, and of openings.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::Glob;

/// In small Latin letters, without accents and punctuation.
pub fn plain_words(text: &str) -> Vec<String> {
    let latin: Cow<'_, str> = if text.is_ascii() {
        text.into()
    } else {
        deunicode::deunicode(&text.nfc().collect::<String>()).into()
    };
    // O'Kelly and King's are one word each.
    let words = latin.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '\'' | '`'));
    let letters = |word: &str| {
        word.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
    };
    words.map(letters).filter(|word| !word.is_empty()).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PlayerTest {
    Pattern(Glob),
    Person(SoughtName),
}

impl PlayerTest {
    pub fn matches(&self, name: &str) -> bool {
        match self {
            PlayerTest::Pattern(pattern) => pattern.matches(name),
            PlayerTest::Person(sought) => sought.is_player(name),
        }
    }

    pub fn text(&self) -> String {
        match self {
            PlayerTest::Pattern(pattern) => pattern.as_str().to_owned(),
            PlayerTest::Person(sought) => sought.text(),
        }
    }
}

/// At least one of [`plain_words`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SoughtName(Vec<String>);

impl SoughtName {
    /// No name has more, and each is compared with each.
    const MOST_WORDS: usize = 32;

    pub fn new(text: &str) -> Option<SoughtName> {
        let words = plain_words(text);
        (1..=SoughtName::MOST_WORDS).contains(&words.len()).then_some(SoughtName(words))
    }

    pub fn text(&self) -> String {
        self.0.join(" ")
    }

    /// Whether each of its words is in the name.
    pub fn is_opening(&self, name: &str) -> bool {
        let words = plain_words(name);
        let is_same =
            |a: &str, b: &str| a == b || matches!([a, b], ["defence", "defense"] | ["defense", "defence"]);
        self.0.iter().all(|sought| words.iter().any(|word| is_same(sought, word)))
    }

    /// `name` is `Alder, Ann`, or has its words in any order.
    pub fn is_player(&self, name: &str) -> bool {
        let (before_comma, after_comma) = name.split_once(',').unwrap_or((name, ""));
        let mut words = plain_words(before_comma);
        let surnames = words.len();
        words.extend(plain_words(after_comma));
        if words.len() > SoughtName::MOST_WORDS {
            return false;
        }
        let has_comma = words.len() > surnames;
        let is_whole_word = |word: &str| word.len() > 1 && !word.bytes().all(|byte| byte.is_ascii_digit());
        let fits_around = |surname: usize| {
            let is_given = |index: usize| if has_comma { index >= surnames } else { index != surname };
            is_whole_word(&words[surname]) && self.0.contains(&words[surname]) && self.fits(&words, is_given)
        };
        (0..surnames).any(fits_around)
            || self.has_letters_of(&words)
            || self.has_letters_of(&words[..surnames])
    }

    /// Whether each of its words is one of `words`, or agrees with a given name by its initial.
    fn fits(&self, words: &[String], is_given: impl Fn(usize) -> bool) -> bool {
        let mut open: Vec<usize> = (0..words.len()).collect();
        let mut take = |fits: &dyn Fn(usize) -> bool| {
            let place = open.iter().position(|&index| fits(index));
            place.map(|place| open.remove(place)).is_some()
        };
        let is_initial = |short: &str, long: &str| short.len() == 1 && long.starts_with(short);
        let mut sought: Vec<&String> = self.0.iter().collect();
        sought.retain(|word| word.len() == 1 || !take(&|index| words[index] == **word));
        if sought.is_empty() {
            return true;
        }
        sought.retain(|word| {
            !take(&|index| {
                is_given(index) && (is_initial(word, &words[index]) || is_initial(&words[index], word))
            })
        });
        // An initial of a second name counts only beside the first name, which may be all that is written.
        let has_first_name =
            (0..words.len()).find(|&index| is_given(index)).is_some_and(|first| !open.contains(&first));
        has_first_name && (sought.is_empty() || open.is_empty() && sought.iter().all(|word| word.len() == 1))
    }

    /// `Ding Li Ren` is `Liren Ding`, and `DeFirmian` is `De Firmian`.
    fn has_letters_of(&self, words: &[String]) -> bool {
        let letters = || self.0.iter().flat_map(|word| word.bytes());
        (0..words.len()).any(|first| {
            words[first..].iter().chain(&words[..first]).flat_map(|word| word.bytes()).eq(letters())
        })
    }

    /// From 0 to 1, to suggest a name that was mistyped.
    pub fn likeness(&self, name: &str) -> f64 {
        let words = plain_words(name);
        let best = |sought: &String| {
            let each = words.iter().take(SoughtName::MOST_WORDS).map(|word| match word.len() {
                1 if sought.starts_with(word) => 0.7,
                ..=64 if sought.len() <= 64 => strsim::normalized_damerau_levenshtein(sought, word),
                _ => 0.0,
            });
            each.fold(0.0, f64::max)
        };
        self.0.iter().map(best).sum::<f64>() / self.0.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_is_found_however_the_name_is_written() {
        let cases = [
            (
                "Ann Alder",
                "Alder, Ann|Alder,A|alder a.|ANN ALDER|A. Alder|AnnAlder|Alder, Ann Beth",
                "Alder|Alder, Anna|Alder, B|Ann|Ann, B|Alder, Beth A",
            ),
            ("Alder", "Alder|Alder, Ann|Ann Alder|Alder Birch, Cy|Al Der, Ann", "Alderson, Ann|Birch, Alder"),
            ("Alder, A.", "Alder, Ann|Alder,A|Ann Alder", "Alder, Bo|Birch, A"),
            ("Ann B. Alder", "Alder, Ann|Alder, Ann Beth|Alder, A B", "Alder, Ann Cleo|Alder, Beth"),
            ("Rene Lefevre", "Lefèvre, René|Lefe\u{300}vre, Rene\u{301}", "Lefebvre, René"),
            ("Łoś O’Hara", "OHara, Los|O'Hara, L", "Hara, Los"),
            ("Alder-Birch", "Alder Birch, Cy|Cy Alder-Birch", "Alder, Cy"),
            ("Зои\u{306}ка", "Зойка, А", "Зоя"),
            ("player41", "player41|Player41", "player414|player"),
        ];
        for (sought, fitting, others) in cases {
            let name = SoughtName::new(sought).unwrap();
            fitting.split('|').for_each(|written| assert!(name.is_player(written), "{sought}: {written}"));
            others.split('|').for_each(|written| assert!(!name.is_player(written), "{sought}: {written}"));
        }
        assert_eq!(SoughtName::new(" ,. "), None);
    }

    #[test]
    fn an_opening_is_found_by_its_words() {
        let finds = |sought, name| SoughtName::new(sought).unwrap().is_opening(name);
        assert!(finds("grunfeld defence", "Grünfeld Defense: Exchange Variation"));
        assert!(finds("Sämisch kings indian", "King's Indian Defense: Sämisch Variation"));
        assert!(!finds("Slav", "Sicilian Defense: Dragon Variation, Yugoslav Attack"));
    }
}
