//! This module compares names that differ but may mean one person: other transliterations, and typos.
//!
//! Words are respelled by their sound, and then compared by edit distance. Only a first name that sounds the same may count
//! as the same name; any other [`Resemblance`] merely tells users which names to look at. [`sound_keys`]
//! and [`ResemblanceFilter`] narrow the candidates, so that not every pair of names is compared.

use std::cell::LazyCell;

use super::name_word::{NameWord, in_latin_letters, letter_set};
use super::player_name::{NameKind, NameSplit, PlayerName, is_particle};
use crate::bits::Bits;

/// Groups of letters, each with the replacement that stands for its sound. English, German, French and Slavic spellings
/// of Russian names differ mostly in these. Longer groups come first.
const SOUNDS: [(&str, &str); 22] = [
    ("tsch", "C"),
    ("dzh", "i"),
    ("sch", "S"),
    ("tch", "C"),
    ("ch", "C"),
    ("cz", "C"),
    ("sh", "S"),
    ("zh", "S"),
    ("kh", "C"),
    ("ck", "k"),
    ("ph", "v"),
    ("ou", "u"),
    ("oo", "u"),
    ("ee", "i"),
    ("ts", "s"),
    ("c", "k"),
    ("f", "v"),
    ("w", "v"),
    ("j", "i"),
    ("y", "i"),
    ("z", "s"),
    ("x", "ks"),
];
/// For each byte, this has a bit for each entry of [`SOUNDS`] that begins with it.
static GROUPS_BY_INITIAL: [u64; 256] = {
    let (mut groups, mut index) = ([0; 256], 0);
    while index < SOUNDS.len() {
        groups[SOUNDS[index].0.as_bytes()[0] as usize] |= 1 << index;
        index += 1;
    }
    groups
};
/// The length from which a difference of one letter counts as a typo. A shorter word with one letter changed is more
/// often another name.
const SHORTEST_MISTYPED: usize = 5;
/// The greatest length of a word for which an edit distance is computed.
const LONGEST_COMPARED: usize = 64;

/// The way in which two words are alike. A greater value is more alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordLikeness {
    /// One word is an initial or the start of the other, or one surname lacks a word of the other.
    Shortened,
    OneLetterApart,
    SoundsAlike,
    Same,
}

/// The likeness of the surnames, and of the first names, of two names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resemblance {
    pub surname: WordLikeness,
    pub first_name: WordLikeness,
}

impl Resemblance {
    /// Returns `None` if the surnames or the first names are not alike, or if a name has no first name.
    pub fn between(a: &PlayerName, b: &PlayerName) -> Option<Resemblance> {
        if a.is_team() || b.is_team() || !a.numbers().eq(b.numbers()) {
            return None;
        }
        // Without a comma, any word may be part of the surname, so a shared word says nothing.
        let knows_surnames = a.kind == NameKind::SurnameFirst && b.kind == NameKind::SurnameFirst;
        let pairs = a.splits.iter().flat_map(|a| b.splits.iter().map(move |b| (a, b)));
        let resemblances = pairs.filter_map(|(a, b)| Resemblance::between_splits(a, b));
        resemblances.filter(|found| knows_surnames || found.surname != WordLikeness::Shortened).max()
    }

    fn between_splits(a: &NameSplit, b: &NameSplit) -> Option<Resemblance> {
        let (first_a, first_b) = (a.given.first()?, b.given.first()?);
        // East Asian names are short and have few spellings, so two that sound alike are different names.
        if a.is_east_asian || b.is_east_asian {
            let short_form = Resemblance { surname: WordLikeness::Same, first_name: WordLikeness::Shortened };
            return a.may_be_same_person(b).then_some(short_form);
        }
        let is_part = a.has_in_surname(b) || b.has_in_surname(a);
        let surname = word_likeness(&a.surname, &b.surname).or(is_part.then_some(WordLikeness::Shortened))?;
        let middle_names_agree =
            a.given.iter().zip(&b.given).skip(1).all(|(a, b)| {
                word_likeness(a, b).is_some() || a.rest_of(b).is_some() || b.rest_of(a).is_some()
            });
        // `Yu` begins `Jurij`, so the sounds are compared too.
        let begins = |short: &NameSplit, long: &NameWord| {
            let short_name = short.given[0].plain();
            // `Kateri` is cut from `Kateryna`, but `Daniel` is not cut from `Daniela`.
            let lacks_letters = long.plain().len().saturating_sub(short_name.len());
            (lacks_letters > 1 || (short.is_abbreviated && lacks_letters > 0))
                && have_alike_initials(short_name, long.plain())
                && sound(long.plain()).starts_with(&sound(short_name))
        };
        let is_cut = a.has_given_names_of(b) || begins(a, first_b) || begins(b, first_a);
        let first_name = match word_likeness(first_a, first_b) {
            _ if !middle_names_agree => return None,
            Some(likeness) if !a.is_abbreviated && !b.is_abbreviated => likeness,
            _ if is_cut => WordLikeness::Shortened,
            _ => return None,
        };
        Some(Resemblance { surname, first_name })
    }

    /// Returns whether this much likeness makes it likely that the names are one person's. `are_ratings_close` says
    /// that the two had nearly the same rating at nearly the same time.
    pub fn is_convincing(self, are_ratings_close: bool) -> bool {
        let points = |likeness| match likeness {
            WordLikeness::Same | WordLikeness::SoundsAlike => 2,
            WordLikeness::OneLetterApart | WordLikeness::Shortened => 1,
        };
        points(self.surname) + points(self.first_name) + u8::from(are_ratings_close) >= 4
    }

    /// Returns whether the names differ by a letter that no transliteration explains, as the names of two people may.
    pub fn has_other_letter(self) -> bool {
        self.surname == WordLikeness::OneLetterApart || self.first_name == WordLikeness::OneLetterApart
    }

    /// Says in words how the names differ.
    pub fn describe(self) -> String {
        let parts = [("surnames", self.surname), ("first names", self.first_name)].map(|(part, likeness)| {
            let how = match likeness {
                WordLikeness::Same => "are the same",
                WordLikeness::SoundsAlike => "sound alike",
                WordLikeness::OneLetterApart => "are spelled nearly alike",
                WordLikeness::Shortened => "begin alike",
            };
            format!("the {part} {how}")
        });
        parts.join("; ")
    }
}

/// Returns whether two names start with the same letter, or with letters that transliterations exchange at the start of
/// a name.
fn have_alike_initials(a: &str, b: &str) -> bool {
    let starts_with_any = |name: &str, letters: &str| name.starts_with(|initial| letters.contains(initial));
    a.get(..1) == b.get(..1)
        || ["ijy", "vw", "ck"]
            .iter()
            .any(|letters| starts_with_any(a, letters) && starts_with_any(b, letters))
}

fn word_likeness(a: &NameWord, b: &NameWord) -> Option<WordLikeness> {
    if a.equals(b) {
        return Some(WordLikeness::Same);
    }
    let (sound_a, sound_b) = (sound(a.plain()), sound(b.plain()));
    // `Kasparova`, `Daniela` and `Daniele` are other people than `Kasparov` and `Daniel`.
    let stem = |sound: &str| sound.trim_end_matches(['a', 'e', 'o']).to_owned();
    let lengths = [sound_a.len(), sound_b.len()];
    if sound_a == sound_b {
        // Short words such as `Pap` and `Papp` sound alike by chance.
        Some(if sound_a.len() <= 3 { WordLikeness::OneLetterApart } else { WordLikeness::SoundsAlike })
    } else if stem(&sound_a) == stem(&sound_b) || lengths.iter().any(|&length| length > LONGEST_COMPARED) {
        None
    } else if lengths.iter().any(|&length| length >= SHORTEST_MISTYPED)
        && strsim::osa_distance(&sound_a, &sound_b) == 1
    {
        Some(WordLikeness::OneLetterApart)
    } else {
        None
    }
}

/// Respells a word so that `Korchnoi` and `Kortschnoj`, or `Yusupov` and `Jussupow`, are the same.
pub(super) fn sound(word: &str) -> String {
    let (mut rest, mut sound) = (word, String::with_capacity(word.len()));
    while let Some(next_letter) = rest.bytes().next().filter(u8::is_ascii) {
        let mut candidates =
            Bits::ones_of(GROUPS_BY_INITIAL[usize::from(next_letter)]).map(|index| &SOUNDS[index]);
        let group = candidates.find(|(letters, _)| rest.starts_with(letters));
        if let Some((letters, replacement)) = group {
            if !sound.ends_with(replacement) {
                sound.push_str(replacement);
            }
            rest = &rest[letters.len()..];
        } else {
            if sound.as_bytes().last() != Some(&next_letter) {
                sound.push(next_letter.into());
            }
            rest = &rest[1..];
        }
    }
    sound
}

/// Returns index keys for a name, such that two names with a [`Resemblance`] share a key. Each key is the sound of a
/// surname or of one of its words, whole or without one letter, and the sound of an initial.
pub fn sound_keys(name: &PlayerName) -> Vec<String> {
    let mut keys = Vec::new();
    for split in &name.splits {
        let Some(first_name) = split.given.first() else { continue };
        let initial: String = sound(first_name.plain()).chars().take(1).collect();
        let surname = sound(split.surname.plain());
        if (SHORTEST_MISTYPED..=LONGEST_COMPARED).contains(&surname.len()) {
            keys.extend(
                (0..surname.len()).map(|gap| format!("{}{} {initial}", &surname[..gap], &surname[gap + 1..])),
            );
        }
        let words = split.surname_words.iter().map(|word| sound(word.plain()));
        keys.extend(words.chain([surname]).map(|surname| format!("{surname} {initial}")));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A quick test that rules out most names of a corpus before they are compared with one given name.
pub struct ResemblanceFilter {
    words: Vec<SoughtWord>,
}

/// What a text must have to resemble one word that may be in the surname.
struct SoughtWord {
    /// The [`letter_set`] of the word's consonants that no entry of [`SOUNDS`] respells. A typo changes at most one.
    consonants: u32,
    /// The word's [`rough_sound`] before and after its middle letter. A typo leaves one of the two as it is.
    halves: [String; 2],
}

impl ResemblanceFilter {
    pub fn new(name: &PlayerName) -> ResemblanceFilter {
        let sought = |word: &NameWord| {
            let sound = rough_sound(word.plain());
            let (first, rest) = sound.split_at(sound.len().saturating_sub(1) / 2);
            SoughtWord {
                consonants: letter_set(word.plain()) & letter_set("bglmnqr"),
                halves: [first, rest.get(1..).unwrap_or("")].map(str::to_owned),
            }
        };
        let mut words = Vec::new();
        for NameSplit { surname_words, .. } in &name.splits {
            // A particle is so short that nearly every text would pass.
            let has_only_particles = surname_words.iter().all(is_particle);
            words.extend(
                surname_words.iter().filter(|word| has_only_particles || !is_particle(word)).map(sought),
            );
        }
        ResemblanceFilter { words }
    }

    /// Returns false if the text has no [`Resemblance`] to the name.
    pub fn may_pass(&self, text: &str) -> bool {
        let latin = in_latin_letters(text);
        let (present, sound) = (letter_set(&latin), LazyCell::new(|| rough_sound(&latin)));
        self.words.iter().any(|word| {
            (word.consonants & !present).count_ones() <= 1
                && word.halves.iter().any(|half| sound.contains(half))
        })
    }
}

/// Returns the sound of each word of a text, run together. It leaves out `e`, which comes and goes with umlauts.
fn rough_sound(ascii: &str) -> String {
    let mut sound = sound(&ascii.to_ascii_lowercase());
    sound.retain(|letter| letter.is_ascii_alphanumeric() && letter != 'e');
    sound
}

impl PlayerName {
    /// Returns whether two copies of one game could have these names for one player. Beside the names of [one
    /// person](Self::may_be_same_person), that allows a surname alone, a further surname, another transliteration of the first name, and other
    /// punctuation.
    pub fn agrees_with(&self, other: &PlayerName) -> bool {
        let is_surname_of = |lone: &PlayerName, whole: &PlayerName| {
            let surname = NameWord::joined(&lone.words);
            !whole.is_one_word() && whole.splits.iter().any(|split| split.surname.equals(&surname))
        };
        let has_first_name_of = |shorter: &PlayerName, longer: &PlayerName| {
            let likeness = shorter.first_name_likeness(longer);
            longer.adds_surname_to(shorter)
                || matches!(likeness, Some(WordLikeness::Same | WordLikeness::SoundsAlike))
        };
        self.may_be_same_person(other)
            || (self.words.is_empty() && other.words.is_empty())
            || is_surname_of(self, other)
            || is_surname_of(other, self)
            || has_first_name_of(self, other)
            || has_first_name_of(other, self)
    }

    /// Returns whether the names differ only as `Garry Kasparov` and `Gary Kasparov` do.
    pub fn is_transliteration_of(&self, other: &PlayerName) -> bool {
        let respelled = Resemblance { surname: WordLikeness::Same, first_name: WordLikeness::SoundsAlike };
        Resemblance::between(self, other) == Some(respelled)
    }

    /// Compares the first name with that of `other`, whose surname must have this name's surname in it.
    pub(super) fn first_name_likeness(&self, other: &PlayerName) -> Option<WordLikeness> {
        if self.is_team() || other.is_team() || !self.numbers().eq(other.numbers()) {
            return None;
        }
        let pairs = self.splits.iter().flat_map(|own| other.splits.iter().map(move |others| (own, others)));
        let with_surname = pairs.filter(|(own, others)| others.has_in_surname(own));
        with_surname
            .filter_map(|(own, others)| Some(Resemblance::between_splits(own, others)?.first_name))
            .max()
    }

    /// Rates from 0 to 1 how much of this name, as a user typed it, `other` has. It ranks the names
    /// that are offered when a query finds nobody.
    pub fn likeness_to(&self, other: &PlayerName) -> f64 {
        let word_similarity = |typed: &str, written: &str| match written.len() {
            ..=2 if typed.starts_with(written) => 0.7,
            ..=LONGEST_COMPARED if typed.len() <= LONGEST_COMPARED => {
                strsim::normalized_damerau_levenshtein(&sound(typed), &sound(written))
            }
            _ => 0.0,
        };
        let best = |typed: &NameWord| {
            other
                .words
                .iter()
                .map(|written| word_similarity(typed.plain(), written.plain()))
                .fold(0.0, f64::max)
        };
        self.words.iter().map(best).sum::<f64>() / self.words.len().max(1) as f64
    }
}
