//! This module groups the spellings of a corpus into people.
//!
//! Spellings with one FIDE id are one person, and those with different ids never are. A shorter name
//! joins the one person whose name it may stand for. Where it may stand for several, their ratings
//! decide; and if those do not, it stays by itself as an *undecided* person.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::likeness::sound;
use super::player_name::{NameKind, NameSplit, PlayerName};
use super::{Career, Continuity};
use crate::chess::FideId;

/// People are indexed by their surname and up to this many letters of their first name.
const INDEXED_LETTERS: usize = 3;
/// Of several people whose ratings fit a short name, one gets the name if they have this many times the games of all
/// the others together.
const CLEAR_MAJORITY: u64 = 10;

/// A short East Asian name that is in use beside a longer one for this many years is a whole name of its own.
const YEARS_SIDE_BY_SIDE: usize = 3;

/// A name as games spell it, with the FIDE id that they give it.
#[derive(Clone, Debug)]
pub struct PlayerSpelling {
    pub text: String,
    pub name: PlayerName,
    pub fide_id: Option<FideId>,
    pub career: Career,
    /// Whether the spelling was given to its person only because nobody else fits, with no id or rating to confirm
    /// that.
    pub(super) is_assumed: bool,
}

impl PlayerSpelling {
    pub fn new(text: String, fide_id: Option<FideId>, career: Career) -> PlayerSpelling {
        PlayerSpelling { name: PlayerName::read(&text), text, fide_id, career, is_assumed: false }
    }

    /// Returns whether `other` is the same name with more letters.
    pub(super) fn is_short_for(&self, other: &PlayerSpelling) -> bool {
        self.name.letter_count() < other.name.letter_count()
            && self.name.may_be_same_person(&other.name)
            && !self.name.equals(&other.name)
    }
}

/// The spellings of one player.
#[derive(Clone, Debug)]
pub struct Person {
    /// The person's spellings. There is at least one, and the first has the most letters.
    pub spellings: Vec<PlayerSpelling>,
    pub fide_id: Option<FideId>,
    pub career: Career,
    /// If the person is undecided, these are the indices of the people that it may be.
    pub may_be: Vec<usize>,
}

impl Person {
    /// Returns the spelling by which the person is shown.
    pub fn best_spelling(&self) -> &PlayerSpelling {
        best_of(self.spellings.iter()).unwrap_or(&self.spellings[0])
    }

    pub(super) fn name(&self) -> &PlayerName {
        &self.spellings[0].name
    }

    fn absorb(&mut self, mut other: Person, is_assumed: bool) {
        other.spellings.iter_mut().for_each(|spelling| spelling.is_assumed = is_assumed);
        self.spellings.append(&mut other.spellings);
        self.fide_id = self.fide_id.or(other.fide_id);
        self.career.merge(&other.career);
    }

    /// Returns whether the person has this name with the first name in another transliteration.
    pub(super) fn has_transliteration_of(&self, name: &PlayerName) -> bool {
        self.spellings.iter().any(|spelling| spelling.name.is_transliteration_of(name))
    }

    pub(super) fn has_name(&self, name: &PlayerName) -> bool {
        self.spellings.iter().any(|spelling| spelling.name.equals(name))
    }

    /// Returns whether `shorter` may stand for one of this person's names that is not itself short for another of them.
    fn may_have_name(&self, shorter: &PlayerName) -> bool {
        let is_longest =
            |spelling: &PlayerSpelling| !self.spellings.iter().any(|other| spelling.is_short_for(other));
        self.spellings
            .iter()
            .any(|spelling| spelling.name.may_be_same_person(shorter) && is_longest(spelling))
    }
}

/// Picks the spelling to show. It prefers a whole first name to an abbreviation, and then the spelling of the most
/// games.
pub(super) fn best_of<'a>(spellings: impl Iterator<Item = &'a PlayerSpelling>) -> Option<&'a PlayerSpelling> {
    spellings.max_by_key(|spelling| {
        let letters = if spelling.name.is_abbreviated() { spelling.name.letter_count() } else { usize::MAX };
        (letters, spelling.career.games, Reverse(&spelling.text))
    })
}

/// A set of spellings, grouped into people.
#[derive(Debug, Default)]
pub struct People {
    people: Vec<Person>,
}

impl People {
    /// Groups spellings into people. The result does not depend on the order of `spellings`.
    pub fn group(spellings: Vec<PlayerSpelling>) -> People {
        let mut newcomers = group_by_fide_id(spellings);
        // Longer names come first, so that each name meets all those that it may stand for.
        newcomers.sort_by_cached_key(|person| {
            let (name, text) = (person.name(), person.spellings[0].text.clone());
            let games = Reverse(person.career.games);
            let is_unordered = name.kind != NameKind::SurnameFirst;
            (
                Reverse(name.letter_count()),
                person.fide_id.is_none(),
                is_unordered,
                games,
                text,
                person.fide_id,
            )
        });
        let mut grouped = People::default();
        let mut index: HashMap<u64, Vec<usize>> = HashMap::default();
        for mut newcomer in newcomers {
            let keys = index_keys(newcomer.name(), |letters| letters..=letters);
            let mut nearby: Vec<usize> =
                keys.iter().filter_map(|key| index.get(key)).flatten().copied().collect();
            nearby.sort_unstable();
            nearby.dedup();
            match grouped.decide(&newcomer, nearby) {
                Decision::Join { person, is_assumed } => grouped.join(person, newcomer, is_assumed),
                Decision::StayApart { may_be } => {
                    for spelling in &newcomer.spellings {
                        for key in index_keys(&spelling.name, |letters| letters.min(1)..=letters) {
                            index.entry(key).or_default().push(grouped.people.len());
                        }
                    }
                    newcomer.may_be = may_be;
                    grouped.people.push(newcomer);
                }
            }
        }
        grouped
    }

    pub fn all(&self) -> &[Person] {
        &self.people
    }

    /// Merges a newcomer into a person. If that person is undecided, the new ratings may rule out some of the people
    /// that it may be.
    fn join(&mut self, index: usize, newcomer: Person, is_assumed: bool) {
        let mut may_be = std::mem::take(&mut self.people[index].may_be);
        may_be.retain(|&other| {
            self.people[other].career.continuity_with(&newcomer.career) != Continuity::Apart
        });
        self.people[index].may_be = may_be;
        self.people[index].absorb(newcomer, is_assumed);
    }

    /// Decides which of the people with the indices `candidates` a newcomer joins, if any.
    fn decide(&self, newcomer: &Person, mut candidates: Vec<usize>) -> Decision {
        let name = newcomer.name();
        candidates.retain(|&index| {
            let person = &self.people[index];
            let is_confirmed_transliteration = || {
                person.has_transliteration_of(name)
                    && person.career.continuity_with(&newcomer.career).is_close()
            };
            (person.fide_id.is_none() || newcomer.fide_id.is_none())
                && !person.spellings.iter().any(|spelling| spelling.name.has_other_federation(name))
                && (person.may_have_name(name) || is_confirmed_transliteration())
        });
        let is_undecided_abbreviation =
            |person: &Person| !person.may_be.is_empty() && person.name().is_abbreviated();

        let continuity = |index: usize| self.people[index].career.continuity_with(&newcomer.career);
        candidates.retain(|&index| continuity(index) != Continuity::Apart);
        if name.may_be_whole_syllable() {
            candidates.retain(|&index| {
                let person = &self.people[index];
                person.has_name(name)
                    || person.career.years_shared_with(&newcomer.career) < YEARS_SIDE_BY_SIDE
            });
        }

        // A whole name that is already there needs no other evidence.
        let mut namesakes = candidates.clone();
        namesakes.retain(|&index| {
            let person = &self.people[index];
            person.has_name(name) && (!name.is_abbreviated() || is_undecided_abbreviation(person))
        });
        if let [person] = namesakes[..] {
            return Decision::Join { person, is_assumed: false };
        } else if !namesakes.is_empty() {
            candidates = namesakes;
        }

        candidates.retain(|&index| !is_undecided_abbreviation(&self.people[index]));
        let close: Vec<usize> =
            candidates.iter().copied().filter(|&index| continuity(index).is_close()).collect();
        if let Some(person) = self.clear_favourite(&close) {
            return Decision::Join { person, is_assumed: false };
        } else if !close.is_empty() {
            return Decision::StayApart { may_be: close };
        }
        // An abbreviation goes where the same abbreviation with other punctuation has gone.
        let same_name: Vec<usize> =
            candidates.iter().copied().filter(|&index| self.people[index].has_name(name)).collect();
        match (&same_name[..], &candidates[..]) {
            (&[person], _) => Decision::Join { person, is_assumed: true },
            // A federation shows that the name has a namesake, so only ratings can tell whose it is.
            _ if name.has_federation() => Decision::StayApart { may_be: candidates },
            (_, &[person])
                if name.is_abbreviated() || has_same_first_name(name, self.people[person].name()) =>
            {
                Decision::Join { person, is_assumed: true }
            }
            _ => Decision::StayApart { may_be: candidates },
        }
    }

    /// Returns the only one of these people, or the one who has many times the games of all the others.
    fn clear_favourite(&self, candidates: &[usize]) -> Option<usize> {
        let games = |index: &usize| u64::from(self.people[*index].career.games);
        let favourite = candidates.iter().max_by_key(|index| games(index))?;
        let others: u64 = candidates.iter().map(games).sum::<u64>() - games(favourite);
        (games(favourite) >= CLEAR_MAJORITY * others).then_some(*favourite)
    }
}

/// What grouping does with a newcomer: merge it into a person, or keep it as a person of its own.
enum Decision {
    Join { person: usize, is_assumed: bool },
    StayApart { may_be: Vec<usize> },
}

/// Makes a person of each FIDE id, and of each spelling that has none.
fn group_by_fide_id(mut spellings: Vec<PlayerSpelling>) -> Vec<Person> {
    spellings.sort_by_cached_key(|spelling| (spelling.fide_id, Reverse(spelling.name.letter_count())));
    let mut people: Vec<Person> = Vec::new();
    for spelling in spellings {
        let (fide_id, career) = (spelling.fide_id, spelling.career.clone());
        let person = Person { spellings: vec![spelling], fide_id, career, may_be: Vec::new() };
        match people.last_mut() {
            Some(last) if fide_id.is_some() && last.fide_id == fide_id => last.absorb(person, false),
            _ => people.push(person),
        }
    }
    for person in &mut people {
        person
            .spellings
            .sort_by(|a, b| b.name.letter_count().cmp(&a.name.letter_count()).then(a.text.cmp(&b.text)));
    }
    people
}

pub(super) fn has_same_first_name(a: &PlayerName, b: &PlayerName) -> bool {
    a.any_splits(b, |a, b| {
        a.surname.equals(&b.surname) && a.given.first().zip(b.given.first()).is_some_and(|(a, b)| a.equals(b))
    })
}

/// Returns the keys of a name in the index of people. Each key hashes a surname with the first letters of the first
/// name. `lengths` maps the longest prefix that is available to the prefix lengths to use. A further key has the sound
/// of the whole first name.
fn index_keys(name: &PlayerName, lengths: impl Fn(usize) -> std::ops::RangeInclusive<usize>) -> Vec<u64> {
    let numbers: Vec<&str> = name.numbers().collect();
    let mut keys = Vec::new();
    for NameSplit { surname, given, .. } in &name.splits {
        let first_name = given.first().map_or([""; 2], |word| word.forms());
        for (surname, first_name) in
            surname.forms().into_iter().flat_map(|form| first_name.map(|first| (form, first)))
        {
            for length in lengths(first_name.len().min(INDEXED_LETTERS)) {
                keys.push(FixedState::default().hash_one((surname, &first_name[..length], &numbers)));
            }
            keys.push(FixedState::default().hash_one((surname, sound(first_name), &numbers)));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}
