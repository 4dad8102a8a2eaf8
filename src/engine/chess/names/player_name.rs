//! This module parses a player's name into a surname and given names, and compares two names.
//!
//! Only a comma says for certain where the surname ends. A name without one is split in every
//! possible way, and two names agree if any of their splits do.

use std::borrow::Cow;

use super::name_word::{NameWord, in_latin_letters};

/// A name without a comma is not split if it has more words than this, so that comparing two names stays quick.
const MOST_SPLIT_WORDS: usize = 6;
/// Words past this number are ignored.
const MOST_WORDS: usize = 32;
/// The most letters that an abbreviated first name has. Weekly collections cut first names to as many letters as tell
/// their players apart, and seldom keep more than this.
const LONGEST_ABBREVIATION: usize = 4;
/// These words belong to a surname, but are not one by themselves.
const PARTICLES: [&str; 16] =
    ["al", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "ten", "ter", "van", "von"];
/// These are the commonest Chinese family names. After one of them, the syllables of the given name are not a first and
/// a middle name, and one more letter makes another name.
const CHINESE_SURNAMES: [&str; 36] = [
    "cao", "chen", "deng", "ding", "fang", "feng", "gao", "guo", "han", "he", "hou", "hu", "huang", "jiang",
    "li", "liang", "lin", "liu", "lu", "luo", "ma", "peng", "song", "sun", "tang", "wang", "wei", "wu",
    "xie", "xu", "yang", "yu", "zhang", "zhao", "zhou", "zhu",
];
/// These Vietnamese family names are treated as the Chinese ones are. In a name of three words or more, they come
/// first.
const VIETNAMESE_SURNAMES: [&str; 14] = [
    "bui", "dang", "dao", "duong", "hoang", "huynh", "le", "ngo", "nguyen", "pham", "phan", "tran", "vo",
    "vu",
];
const TITLES: [&str; 10] = ["GM", "IM", "FM", "CM", "NM", "WGM", "WIM", "WFM", "WCM", "Dr"];

/// The name of a player, as a game or a user writes it.
#[derive(Clone, Debug)]
pub struct PlayerName {
    pub(super) kind: NameKind,
    /// Each way in which the words can be a surname and given names.
    pub(super) splits: Vec<NameSplit>,
    /// All words in their written order.
    pub(super) words: Vec<NameWord>,
    /// The code by which weekly collections tell namesakes apart, as in `Alder,A NED`. It is none of the words.
    federation: Option<[u8; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NameKind {
    /// The name has a comma after its surname, as in `Alder, Ann`.
    SurnameFirst,
    /// The name has several words in an unknown order, as in `Ann Alder` or `Ding Liren`.
    Unordered,
    /// The name has no space: it is an online account or a lone surname. The text is in lower case, and keeps the
    /// punctuation that tells `ann_b` from `annb`.
    OneWord(String),
    /// Several people played together, as in `Alder & Birch`.
    Team,
}

/// One way to divide the words of a name into a surname and given names.
#[derive(Clone, Debug)]
pub(super) struct NameSplit {
    pub surname_words: Vec<NameWord>,
    /// The words of the surname, run together.
    pub surname: NameWord,
    pub given: Vec<NameWord>,
    /// Whether the first name is written as abbreviations are: `Alder, A`, `Alder, An` or `Alder,Ann`.
    pub is_abbreviated: bool,
    /// Whether the name is Chinese or Vietnamese, by its family name.
    pub is_east_asian: bool,
}

impl PlayerName {
    /// Reads `Alder, Ann`, `Alder,A.`, `Ann Alder`, `Alder A` or `alder_99`.
    pub fn read(text: &str) -> PlayerName {
        let (text, federation) = split_federation(text.trim());
        let mut words = NameWord::split(text);
        words.truncate(MOST_WORDS);
        let members = text.split([':', '/', '&', '+']).filter(|member| member.contains(char::is_alphabetic));
        let members: Vec<&str> = members.take(MOST_SPLIT_WORDS).collect();
        let (kind, splits) = if members.len() > 1 {
            (NameKind::Team, members.into_iter().flat_map(|member| split_name(member.trim()).1).collect())
        } else {
            split_name(text)
        };
        PlayerName { kind, splits, words, federation }
    }

    /// Returns the number of words, which is 0 for a name such as `?`.
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn is_team(&self) -> bool {
        self.kind == NameKind::Team
    }

    /// Returns whether the name is an online account or a lone surname.
    pub fn is_one_word(&self) -> bool {
        matches!(self.kind, NameKind::OneWord(_))
    }

    /// Returns whether the first name is written as an abbreviation.
    pub fn is_abbreviated(&self) -> bool {
        self.splits.iter().any(|split| split.is_abbreviated)
    }

    /// Returns whether the name is East Asian and looks abbreviated, but may be whole, as `Xu,Yi` is.
    pub(super) fn may_be_whole_syllable(&self) -> bool {
        let is_syllable =
            |word: &NameWord| word.plain().len() > 1 && word.plain().contains(['a', 'e', 'i', 'o', 'u']);
        self.splits
            .iter()
            .any(|split| split.is_east_asian && split.is_abbreviated && split.given.iter().all(is_syllable))
    }

    /// Returns the number of letters. Of two names of one person, the one with more letters is the more complete.
    pub fn letter_count(&self) -> usize {
        self.words.iter().map(|word| word.plain().len()).sum()
    }

    /// Returns each word that may be a surname. Two names that [agree](Self::agrees_with) share a form of one.
    pub fn possible_surnames(&self) -> impl Iterator<Item = NameWord> {
        self.splits.iter().flat_map(|split| {
            let words = split.surname_words.iter().filter(|word| !is_particle(word));
            words.chain([&split.surname]).cloned()
        })
    }

    /// Returns a text that the usual spellings of a person share, and a few namesakes too. It has the first word of the
    /// surname, the first initial, and any numbers.
    pub fn coarse_key(&self) -> String {
        let split = match &self.kind {
            NameKind::OneWord(text) => return text.clone(),
            NameKind::SurnameFirst => self.splits.last(),
            NameKind::Team => self.splits.first(),
            NameKind::Unordered => {
                let mut with_given_names = self.splits.iter().filter(|split| !split.given.is_empty());
                let has_family_name = |split: &&NameSplit| is_east_asian_surname(&split.surname_words);
                with_given_names.clone().find(has_family_name).or(with_given_names.next())
            }
        };
        let surname = split.and_then(|split| split.surname_words.iter().find(|word| !is_particle(word)));
        let initial = split.and_then(|split| split.given.first()?.plain().get(..1));
        let parts = surname.or(self.words.first()).map(NameWord::plain).into_iter().chain(initial);
        parts.chain(self.numbers()).collect::<Vec<_>>().join(" ")
    }

    /// Returns whether this name is `shorter` with a second surname, as `Alder Birch,A` is `Alder, Ann`.
    pub fn adds_surname_to(&self, shorter: &PlayerName) -> bool {
        !self.is_team()
            && !shorter.is_team()
            && self.numbers().eq(shorter.numbers())
            && !self.has_other_federation(shorter)
            && self.any_splits(shorter, NameSplit::adds_surname_to)
    }

    /// Returns whether both names have the same surname and the same given names, in whatever order and spelling.
    pub fn equals(&self, other: &PlayerName) -> bool {
        match (&self.kind, &other.kind) {
            (NameKind::OneWord(own), NameKind::OneWord(others)) => {
                own == others || (is_letters(own) && is_letters(others) && self.has_same_letters(other))
            }
            (NameKind::OneWord(_), _) | (_, NameKind::OneWord(_)) => false,
            (NameKind::Team, _) | (_, NameKind::Team) => {
                self.kind == other.kind && self.has_same_letters(other)
            }
            _ => self.federation == other.federation && self.any_splits(other, NameSplit::equals),
        }
    }

    /// Returns whether one person could have both names. One name may have a shorter first name, or lack a middle name.
    pub fn may_be_same_person(&self, other: &PlayerName) -> bool {
        let is_personal =
            |name: &PlayerName| matches!(name.kind, NameKind::SurnameFirst | NameKind::Unordered);
        if self.equals(other) {
            return true;
        }
        // The digits of `Stockfish 15` and `Player 12` are never cut or left out.
        is_personal(self)
            && is_personal(other)
            && self.numbers().eq(other.numbers())
            && !self.has_other_federation(other)
            && self.any_splits(other, NameSplit::may_be_same_person)
    }

    pub(super) fn has_federation(&self) -> bool {
        self.federation.is_some()
    }

    /// Returns whether both names end in the code of a federation, and the codes differ.
    pub(super) fn has_other_federation(&self, other: &PlayerName) -> bool {
        self.federation.zip(other.federation).is_some_and(|(own, others)| own != others)
    }

    /// Returns whether both names have a comma, and the same surname before it.
    pub fn has_surname_of(&self, other: &PlayerName) -> bool {
        self.kind == NameKind::SurnameFirst
            && other.kind == NameKind::SurnameFirst
            && self.any_splits(other, |own, others| own.surname.equals(&others.surname))
    }

    pub(super) fn has_same_letters(&self, other: &PlayerName) -> bool {
        NameWord::joined(&self.words).equals(&NameWord::joined(&other.words))
    }

    /// Returns the words that have a digit.
    pub(super) fn numbers(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter(|word| word.has_digit()).map(NameWord::plain)
    }

    /// Returns whether `test` holds for any split of this name paired with any split of the other.
    pub(super) fn any_splits(
        &self,
        other: &PlayerName,
        test: impl Fn(&NameSplit, &NameSplit) -> bool,
    ) -> bool {
        self.splits.iter().any(|own| other.splits.iter().any(|others| test(own, others)))
    }
}

impl NameSplit {
    fn new(surname_words: Vec<NameWord>, given: Vec<NameWord>, longest_abbreviation: usize) -> NameSplit {
        let is_abbreviated = given
            .first()
            .is_some_and(|first| first.plain().len() <= longest_abbreviation && !first.has_digit());
        let surname = NameWord::joined(&surname_words);
        NameSplit { surname_words, surname, given, is_abbreviated, is_east_asian: false }
    }

    pub fn equals(&self, other: &NameSplit) -> bool {
        self.surname.equals(&other.surname) && self.has_same_given_names(other)
    }

    /// Compares the given names after it has run them together, as `Ding, Li Ren` is `Ding, Liren`.
    fn has_same_given_names(&self, other: &NameSplit) -> bool {
        NameWord::joined(&self.given).equals(&NameWord::joined(&other.given))
    }

    /// Returns whether the surnames are equal and the given names [agree](Self::has_given_names_of).
    pub fn may_be_same_person(&self, other: &NameSplit) -> bool {
        self.surname.equals(&other.surname) && self.has_given_names_of(other)
    }

    /// Returns whether both splits have given names, and those agree as far as the shorter list goes.
    pub fn has_given_names_of(&self, other: &NameSplit) -> bool {
        if self.given.is_empty() || other.given.is_empty() {
            return false;
        }
        if (self.is_east_asian || other.is_east_asian) && !self.is_abbreviated && !other.is_abbreviated {
            return self.has_same_given_names(other);
        }
        let agree = |(own, others): (&NameWord, &NameWord)| {
            own.equals(others)
                || is_cut_from(own, others, self.is_abbreviated)
                || is_cut_from(others, own, other.is_abbreviated)
        };
        self.given.iter().zip(&other.given).all(agree) || self.has_same_given_names(other)
    }

    /// Returns the first surname with its particles, if another one follows it.
    pub fn first_of_two_surnames(&self) -> Option<NameWord> {
        let last_word = self.surname_words.iter().position(|word| !is_particle(word))?;
        let (first, rest) = self.surname_words.split_at(last_word + 1);
        let has_second = !rest.is_empty()
            && !self.given.is_empty()
            && !self.is_east_asian
            && !is_east_asian_surname(first);
        has_second.then(|| NameWord::joined(first))
    }

    /// Returns whether the given names agree, and this split has the surname of `shorter` and another after it.
    pub fn adds_surname_to(&self, shorter: &NameSplit) -> bool {
        self.first_of_two_surnames().is_some_and(|first| first.equals(&shorter.surname))
            && self.has_given_names_of(shorter)
    }

    /// Returns whether this split has the first name of `other` as its surname, and the start of its surname as its first
    /// name.
    pub fn is_exchanged_form_of(&self, other: &NameSplit) -> bool {
        let (Some(own_first), Some(others_first)) = (self.given.first(), other.given.first()) else {
            return false;
        };
        !other.is_abbreviated
            && self.surname.equals(others_first)
            && own_first.rest_of(&other.surname).is_some()
    }

    /// Returns whether the surname of `part` is this surname or consecutive words of it, as `Vachier` is of `Vachier
    /// Lagrave`.
    pub fn has_in_surname(&self, part: &NameSplit) -> bool {
        if self.surname.equals(&part.surname) {
            return true;
        }
        // The first two syllables of `Wang Hao Yan` are the name of somebody else, however they are split.
        if part.surname_words.len() > 1 && starts_with_chinese_surname(&self.surname_words) {
            return false;
        }
        if self.is_east_asian && !part.given.is_empty() {
            return false;
        }
        let is_name = |word: &NameWord| word.plain().len() > 1 && !word.has_digit() && !is_particle(word);
        part.surname_words.iter().any(is_name)
            && self
                .surname_words
                .windows(part.surname_words.len())
                .any(|words| words.iter().zip(&part.surname_words).all(|(own, others)| own.equals(others)))
    }
}

/// Returns whether `short` may be `long` cut short. A name may be cut to any length. But a last `a`, `e` or `o` makes
/// another name, so `Paul` stands for `Paula` only where it is written as an abbreviation.
fn is_cut_from(short: &NameWord, long: &NameWord, is_abbreviated: bool) -> bool {
    match short.rest_of(long) {
        _ if short.has_digit() || long.has_digit() => false,
        Some("a" | "e" | "o") => is_abbreviated || short.plain().len() == 1,
        Some(_) => true,
        None => false,
    }
}

pub(super) fn is_particle(word: &NameWord) -> bool {
    PARTICLES.contains(&word.plain())
}

fn is_east_asian_surname(words: &[NameWord]) -> bool {
    matches!(words, [word] if CHINESE_SURNAMES.contains(&word.plain()) || VIETNAMESE_SURNAMES.contains(&word.plain()))
}

fn starts_with_chinese_surname(words: &[NameWord]) -> bool {
    words.first().is_some_and(|word| CHINESE_SURNAMES.contains(&word.plain()))
}

fn is_letters(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Takes three capital letters off the end of a name such as `Alder,A NED`. In a name that is all in capitals, they may
/// be a middle name.
fn split_federation(text: &str) -> (&str, Option<[u8; 3]>) {
    if let Some((name, code)) = text.rsplit_once(' ')
        && let Ok(code) = <[u8; 3]>::try_from(code.as_bytes())
        && code.iter().all(u8::is_ascii_uppercase)
        && let Some((surname, given)) = name.split_once(',')
        && surname.contains(char::is_lowercase)
        && given.contains(char::is_alphabetic)
    {
        return (name.trim_end(), Some(code));
    }
    (text, None)
}

/// Takes `Sr` or `Jr` out of a name of two other words or more. It may follow the surname or the given names.
fn split_generation(text: &str) -> (Cow<'_, str>, &'static str) {
    for generation in ["Sr", "Jr"] {
        for (start, _) in text.match_indices(generation) {
            let (before, after) = (&text[..start], text[start + generation.len()..].trim_start_matches('.'));
            if before.ends_with([' ', ',']) && (after.trim().is_empty() || after.starts_with(',')) {
                let name = format!("{}{after}", before.trim_end_matches([' ', ',']));
                if NameWord::split(&name).len() >= 2 {
                    return (name.into(), generation);
                }
            }
        }
    }
    (text.into(), "")
}

/// Splits the name of one player.
fn split_name(text: &str) -> (NameKind, Vec<NameSplit>) {
    // What stands in brackets, such as a country, is no part of the surname.
    let (name, remark) =
        text.split_at(text.find(['(', '[']).filter(|&start| start > 0).unwrap_or(text.len()));
    let (name, generation) = split_generation(name);
    let (kind, mut splits) = match name.split_once([',', '，']) {
        Some((surname, given)) => (NameKind::SurnameFirst, split_at_comma(surname, given)),
        None => split_without_comma(&name),
    };
    splits.retain(|split| !split.surname_words.is_empty());
    if remark.is_empty() && generation.is_empty() {
        return (kind, splits);
    }
    let remark: Vec<NameWord> =
        NameWord::split(&format!("{generation} {remark}")).into_iter().take(MOST_SPLIT_WORDS).collect();
    splits.iter_mut().for_each(|split| split.given.extend_from_slice(&remark));
    (if matches!(kind, NameKind::OneWord(_)) { NameKind::Unordered } else { kind }, splits)
}

fn split_at_comma(surname_text: &str, given_text: &str) -> Vec<NameSplit> {
    let limited = |text: &str| NameWord::split(text).into_iter().take(MOST_WORDS).collect::<Vec<_>>();
    let (surname, given) = (limited(surname_text), limited(given_text));
    let has_space = given_text.starts_with(char::is_whitespace);
    let is_east_asian = is_east_asian_surname(&surname);
    let longest_abbreviation = if !has_space || given_text.contains('.') {
        LONGEST_ABBREVIATION
    } else if is_east_asian {
        1
    } else {
        2
    };
    let mut splits = Vec::new();

    // `Wely, Loek van` has the particles of the surname at its end.
    let particles = given.iter().skip(1).rev().take_while(|word| is_particle(word)).count();
    if particles > 0 {
        let (first_names, particles) = given.split_at(given.len() - particles);
        splits.push(NameSplit::new(
            [particles, &surname].concat(),
            first_names.to_vec(),
            longest_abbreviation,
        ));
    }
    // `Alder,AB` has two initials.
    let initials = given_text.trim().trim_end_matches('.');
    if (2..=3).contains(&initials.len()) && initials.bytes().all(|byte| byte.is_ascii_uppercase()) {
        let initials = initials.chars().flat_map(|initial| NameWord::split(&initial.to_string()));
        splits.push(NameSplit::new(surname.clone(), initials.collect(), 1));
    }
    splits.push(NameSplit { is_east_asian, ..NameSplit::new(surname, given, longest_abbreviation) });
    splits
}

fn split_without_comma(text: &str) -> (NameKind, Vec<NameSplit>) {
    let latin = in_latin_letters(text);
    // A name in another script may get its spaces only when it is transliterated.
    let spaced =
        if text.contains(char::is_whitespace) || !latin.trim().contains(' ') { text } else { &latin };
    let mut parts: Vec<&str> = spaced.split(|letter: char| letter.is_whitespace() || letter == '.').collect();
    parts.retain(|part| part.contains(char::is_alphanumeric));
    if parts.len() > 2 && TITLES.contains(&parts[0]) {
        parts.remove(0);
    }
    // The words of `Alder-Birch` stay together.
    let parts: Vec<Vec<NameWord>> = parts.into_iter().take(MOST_WORDS).map(NameWord::split).collect();
    let words_of =
        |parts: &[Vec<NameWord>]| parts.iter().flatten().take(MOST_WORDS).cloned().collect::<Vec<_>>();
    let mut splits = vec![NameSplit::new(words_of(&parts), Vec::new(), 0)];
    if parts.len() <= 1 {
        return (NameKind::OneWord(latin.trim().to_ascii_lowercase().replace(['\'', '`'], "")), splits);
    }
    let is_east_asian = is_east_asian_surname(&parts[0]);
    let has_surname_first =
        parts.len() > 2 && matches!(&parts[0][..], [word] if VIETNAMESE_SURNAMES.contains(&word.plain()));
    if parts.len() <= MOST_SPLIT_WORDS {
        for middle in 1..parts.len() {
            let (before, after) = (words_of(&parts[..middle]), words_of(&parts[middle..]));
            let orders = [(&after, &before), (&before, &after)];
            for &(surname, given) in if has_surname_first { &orders[1..] } else { &orders[..] } {
                // A Chinese family name has one syllable.
                let is_too_long = is_east_asian && surname.len() > 1 && starts_with_chinese_surname(surname);
                if !is_too_long && surname.iter().any(|word| word.plain().len() > 1) {
                    splits.push(NameSplit {
                        is_east_asian,
                        ..NameSplit::new(surname.clone(), given.clone(), 1)
                    });
                }
            }
        }
    }
    (NameKind::Unordered, splits)
}
