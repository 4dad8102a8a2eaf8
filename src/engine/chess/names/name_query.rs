//! This module defines a player as a user asks for one: by name, by FIDE id, or by one exact spelling.
//!
//! A [`NameQuery`] judges one name at a time, by its letters alone. It picks out the spellings that are worth grouping
//! into people, and `People::find` then decides which of those people are meant.

use std::hash::{Hash, Hasher};

use super::name_word::{NameWord, in_latin_letters, letter_set};
use super::player_name::{NameKind, NameSplit, PlayerName};
use crate::chess::FideId;

/// The argument of the predicate `player`. Two queries are equal if their texts are.
#[derive(Clone, Debug)]
pub struct NameQuery {
    text: String,
    name: PlayerName,
    /// The [`skeleton`] of each word that may be in the surname: the letters that all its spellings share.
    skeletons: Vec<String>,
    /// The [`letter_set`] of each skeleton.
    letter_sets: Vec<u32>,
    /// Whether the first name that is asked for may be a middle name.
    allows_middle_name: bool,
}

impl NameQuery {
    /// The prefix that asks for the one person who has a spelling letter for letter.
    pub const EXACT: char = '=';

    /// Returns `None` for a text without a letter or a digit.
    pub fn new(text: &str) -> Option<NameQuery> {
        let text = text.trim();
        let name = PlayerName::read(text.strip_prefix(NameQuery::EXACT).unwrap_or(text));
        (name.word_count() > 0).then(|| NameQuery::with_name(text, name))
    }

    /// Asks for the person who has this spelling.
    pub fn exactly(spelling: &str) -> NameQuery {
        NameQuery::with_name(&format!("{}{spelling}", NameQuery::EXACT), PlayerName::read(spelling))
    }

    fn with_name(text: &str, name: PlayerName) -> NameQuery {
        let surname_words = name.splits.iter().flat_map(|split| &split.surname_words);
        // A collection may have taken the first name for the surname.
        let first_names =
            name.splits.iter().filter(|split| !split.is_abbreviated).filter_map(|split| split.given.first());
        let mut skeletons: Vec<String> =
            surname_words.chain(first_names).map(|word| skeleton(word.plain())).collect();
        skeletons.sort_unstable();
        skeletons.dedup();
        let letter_sets = skeletons.iter().map(|skeleton| letter_set(skeleton)).collect();
        NameQuery { text: text.to_owned(), name, skeletons, letter_sets, allows_middle_name: true }
    }

    /// Returns the query as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn name(&self) -> &PlayerName {
        &self.name
    }

    /// Returns the id if the query is a number.
    pub fn fide_id(&self) -> Option<FideId> {
        FideId::read(&self.text)
    }

    pub fn exact_spelling(&self) -> Option<&str> {
        self.text.strip_prefix(NameQuery::EXACT).map(str::trim)
    }

    /// Returns whether the name, by its letters alone, may be that of a player whom the query asks for.
    pub fn finds(&self, name: &PlayerName) -> bool {
        if self.name.is_one_word() && name.is_one_word() {
            return self.name.equals(name);
        }
        self.name.equals(name)
            || is_run_together(&self.name, name)
            || is_run_together(name, &self.name)
            || (!name.is_one_word()
                && !self.is_account()
                && !self.name.has_other_federation(name)
                && self.name.any_splits(name, |asked, written| self.split_finds(asked, written)))
    }

    /// Returns whether the query finds a name that has two surnames, without naming the first.
    pub fn finds_by_second_surname(&self, name: &PlayerName) -> bool {
        let is_unnamed = |first: NameWord| !self.name.words.iter().any(|asked| asked.equals(&first));
        name.kind == NameKind::SurnameFirst
            && name.splits.iter().filter_map(NameSplit::first_of_two_surnames).any(is_unnamed)
            && self.finds(name)
    }

    /// Returns whether the query finds this spelling, or the spelling shares a surname with it. Such namesakes
    /// are needed to decide whom an abbreviated name belongs to.
    pub fn concerns(&self, spelling: &str) -> bool {
        if self.exact_spelling() == Some(spelling) {
            return true;
        }
        // These quick tests rule out nearly all names before they are parsed.
        let latin = in_latin_letters(spelling);
        let present = letter_set(&latin);
        if self.letter_sets.iter().all(|needed| needed & !present != 0) {
            return false;
        }
        // Doubling the letters lets the words come in either order.
        let letters = skeleton(&latin).repeat(2);
        if !self.skeletons.iter().any(|skeleton| letters.contains(skeleton)) {
            return false;
        }
        let name = PlayerName::read(spelling);
        let shares_surname = |asked: &NameSplit, written: &NameSplit| {
            let first_surname =
                |split: &NameSplit| split.first_of_two_surnames().unwrap_or_else(|| split.surname.clone());
            let is_first_name = asked.given.first().is_some_and(|first| first.equals(&written.surname));
            written.has_in_surname(asked)
                || (is_first_name && !asked.is_abbreviated)
                || asked.is_exchanged_form_of(written)
                || first_surname(asked).equals(&first_surname(written))
        };
        self.finds(&name) || (!name.is_one_word() && self.name.any_splits(&name, shares_surname))
    }

    /// Drops the splits into surname and given names that none of `names` has in full, provided that some split
    /// remains. So `Thomas Martin` does not find `Thomas, M` where there is a `Martin, Thomas`, nor does it find
    /// `Martin, Jo Thomas`. Failing that, a double surname decides: `Ivan Salgado Lopez` does not find `Martinez Lopez,I`
    /// where there is a `Salgado Lopez,I`.
    pub(super) fn narrowed_to<'a>(&self, names: impl Iterator<Item = &'a PlayerName> + Clone) -> NameQuery {
        let with_comma = names.clone().filter(|name| name.kind == NameKind::SurnameFirst);
        let written = with_comma.flat_map(|name| &name.splits);
        let is_present = |asked: &NameSplit| written.clone().any(|written| written.equals(asked));
        let has_double_surname = |asked: &NameSplit| {
            asked.surname_words.len() > 1 && written.clone().any(|written| written.may_be_same_person(asked))
        };
        let mut narrowed = self.clone();
        if self.name.kind == NameKind::Unordered {
            if self.name.splits.iter().any(is_present) {
                narrowed.name.splits.retain(is_present);
            } else if self.name.splits.iter().any(has_double_surname) {
                narrowed.name.splits.retain(has_double_surname);
            }
        }
        narrowed.allows_middle_name = !names.clone().any(|name| name.equals(&self.name));
        narrowed
    }

    /// Returns whether a written name has the surname that is asked for, and fits any given names that are asked for.
    fn split_finds(&self, asked: &NameSplit, written: &NameSplit) -> bool {
        let is_written = |word: &NameWord| {
            self.allows_middle_name
                && word.plain().len() > 1
                && written.given.iter().any(|given| given.equals(word))
        };
        written.has_in_surname(asked)
            && (asked.given.iter().all(is_written) || asked.has_given_names_of(written))
    }

    /// Returns whether the query is one word with a digit or an underscore. That is an online account, as no surname
    /// has either.
    fn is_account(&self) -> bool {
        matches!(&self.name.kind, NameKind::OneWord(word) if word.contains(|letter: char| letter == '_' || letter.is_ascii_digit()))
    }
}

/// Returns whether one word, such as the account `AnnAlder`, has exactly the letters of a name.
fn is_run_together(one_word: &PlayerName, name: &PlayerName) -> bool {
    if !one_word.is_one_word() {
        return false;
    }
    let letters = NameWord::joined(&one_word.words);
    name.splits.iter().any(|split| {
        let given = NameWord::joined(&split.given);
        [[&given, &split.surname], [&split.surname, &given]]
            .into_iter()
            .any(|order| !split.given.is_empty() && NameWord::joined(order).equals(&letters))
    })
}

/// Returns the digits and letters of a text in lower case, without `a` and `e`, which come and go with the spelling of
/// umlauts.
fn skeleton(ascii: &str) -> String {
    let letters = ascii.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
    letters.filter(|letter| !matches!(letter, 'a' | 'e')).collect()
}

impl PartialEq for NameQuery {
    fn eq(&self, other: &NameQuery) -> bool {
        self.text == other.text
    }
}

impl Eq for NameQuery {}

impl Hash for NameQuery {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
