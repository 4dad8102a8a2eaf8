//! This module defines one word of a name, in a form that does not depend on case, accents or alphabet.
//!
//! Names are compared word by word, so each word is normalized once, when it is read. A [`NameWord`] holds only
//! lower-case ASCII letters and digits, so its text can be sliced at any byte.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A word in lower-case Latin letters and digits.
///
/// An umlaut reaches a collection in three ways: as `ü`, as `ue`, and as `u`. So a word has two
/// forms, and two words are equal if either form is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameWord {
    /// The word without accents. `Hübner` and `Huebner` are both `hubner`.
    plain: String,
    /// The word with its umlauts written out. `Bär` and `Baer` are both `baer`.
    written_out: String,
}

impl NameWord {
    /// Splits a text into words. An apostrophe does not split, so `O'Kelly` is one word.
    pub fn split(text: &str) -> Vec<NameWord> {
        let plain = ascii_words(&in_latin_letters(text));
        let written_out = if text.is_ascii() {
            plain.clone()
        } else {
            ascii_words(&in_latin_letters(&write_out_umlauts(text)))
        };
        let pairs = plain.iter().zip(written_out);
        pairs.map(|(plain, written_out)| NameWord { plain: contract_umlauts(plain), written_out }).collect()
    }

    /// Runs words together, so that `De Firmian` can be compared with `DeFirmian`.
    pub fn joined<'a>(words: impl IntoIterator<Item = &'a NameWord>) -> NameWord {
        let mut joined = NameWord::default();
        for word in words {
            joined.plain.push_str(&word.plain);
            joined.written_out.push_str(&word.written_out);
        }
        joined
    }

    /// Returns the word with its umlauts written out.
    pub fn text(&self) -> &str {
        &self.written_out
    }

    /// Returns the word without accents and umlauts.
    pub fn plain(&self) -> &str {
        &self.plain
    }

    /// Returns both forms. Two words that are equal share at least one of them.
    pub fn forms(&self) -> [&str; 2] {
        [&self.plain, &self.written_out]
    }

    pub fn equals(&self, other: &NameWord) -> bool {
        self.plain == other.plain || self.written_out == other.written_out
    }

    /// Returns the letters that `longer` has after this word, if it begins with this word.
    pub fn rest_of<'a>(&self, longer: &'a NameWord) -> Option<&'a str> {
        longer.plain.strip_prefix(&self.plain).or_else(|| longer.written_out.strip_prefix(&self.written_out))
    }

    pub fn has_digit(&self) -> bool {
        self.plain.bytes().any(|byte| byte.is_ascii_digit())
    }
}

/// Transliterates a text to ASCII, and drops its accents.
pub fn in_latin_letters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { deunicode::deunicode(&text.nfc().collect::<String>()).into() }
}

/// Returns a bit for each letter of an ASCII text, whatever its case.
#[inline]
pub fn letter_set(ascii: &str) -> u32 {
    ascii.bytes().fold(0, |letters, byte| letters | u32::from(byte.is_ascii_alphabetic()) << (byte % 32))
}

fn ascii_words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '\'' | '`'));
    let letters = |word: &str| -> String {
        word.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
    };
    words.map(letters).filter(|word| !word.is_empty()).collect()
}

fn write_out_umlauts(text: &str) -> String {
    let mut written_out = String::with_capacity(text.len());
    for letter in text.nfc() {
        match letter {
            'ä' | 'Ä' => written_out.push_str("ae"),
            'ö' | 'Ö' | 'ø' | 'Ø' => written_out.push_str("oe"),
            'ü' | 'Ü' => written_out.push_str("ue"),
            'å' | 'Å' => written_out.push_str("aa"),
            other => written_out.push(other),
        }
    }
    written_out
}

/// Drops the `e` of `ae`, `oe` and `ue` where it probably stands for an umlaut. It stays near the end
/// of a word and after another vowel, as `Xue`, `Michael` and `Bauer` are not `Xu`, `Michal` and `Baur`.
fn contract_umlauts(word: &str) -> String {
    let letters = word.as_bytes();
    let is_umlaut_sign = |index: usize| {
        letters[index] == b'e'
            && index + 2 < letters.len()
            && index >= 1
            && b"aou".contains(&letters[index - 1])
            && (index == 1 || !b"aeiouq".contains(&letters[index - 2]))
    };
    word.char_indices().filter(|&(index, _)| !is_umlaut_sign(index)).map(|(_, letter)| letter).collect()
}
