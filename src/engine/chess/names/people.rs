//! This module groups the spellings of a corpus into people.
//!
//! Spellings with one FIDE id are one person, and those with different ids never are. A shorter name
//! joins the one person whose name it may stand for. Where it may stand for several, their ratings
//! decide; and if those do not, it stays by itself as an *undecided* person. Last, the two forms of a name
//! that has been changed are joined, if their careers show that they are one.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::Continuity;
use super::changed_name::changed_names;
use super::likeness::sound;
use super::person::{Person, PlayerSpelling, clear_favourite};
use super::player_name::{NameKind, NameSplit, PlayerName};

/// People are indexed by their surname and up to this many letters of their first name.
const INDEXED_LETTERS: usize = 3;

/// A short name that no rating confirms joins nobody who first played more years than this after its last game.
const MOST_YEARS_BEFORE_DEBUT: u32 = 20;
/// A short East Asian name that is in use beside a longer one for this many years is a whole name of its own.
const YEARS_SIDE_BY_SIDE: usize = 3;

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
        grouped.join_changed_names();
        grouped
    }

    /// Merges the two forms of each name that has been changed, and renumbers everyone.
    fn join_changed_names(&mut self) {
        let pairs = changed_names(&self.people);
        let mut is_merged = vec![false; self.people.len()];
        for pair in &pairs {
            let shorter = self.people[pair.shorter].clone();
            let longer = &mut self.people[pair.longer];
            longer.fide_id = longer.fide_id.or(shorter.fide_id);
            longer.career.merge(&shorter.career);
            longer.spellings.extend(shorter.spellings);
            longer.spellings.sort_by_key(|spelling| Reverse(spelling.name.letter_count()));
            is_merged[pair.shorter] = true;
        }
        let mut new_indices = vec![0; self.people.len()];
        for (new_index, index) in (0..self.people.len()).filter(|&index| !is_merged[index]).enumerate() {
            new_indices[index] = new_index;
        }
        for pair in &pairs {
            new_indices[pair.shorter] = new_indices[pair.longer];
        }
        let people = std::mem::take(&mut self.people).into_iter().zip(is_merged);
        self.people = people.filter(|(_, is_merged)| !is_merged).map(|(person, _)| person).collect();
        for index in self.people.iter_mut().flat_map(|person| &mut person.may_be) {
            *index = new_indices[*index];
        }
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
        if let Some(person) = clear_favourite(&self.people, &close) {
            return Decision::Join { person, is_assumed: false };
        } else if !close.is_empty() {
            return Decision::StayApart { may_be: close };
        }
        // An abbreviation goes where the same abbreviation with other punctuation has gone.
        let same_name: Vec<usize> =
            candidates.iter().copied().filter(|&index| self.people[index].has_name(name)).collect();
        let is_contemporary = |index: usize| {
            let (career, short) = (&self.people[index].career, &newcomer.career);
            career.first_year() <= short.first_year()
                || career.years_between(short) <= MOST_YEARS_BEFORE_DEBUT
        };
        match (&same_name[..], &candidates[..]) {
            (&[person], _) => Decision::Join { person, is_assumed: true },
            // A federation shows that the name has a namesake, so only ratings can tell whose it is.
            _ if name.has_federation() => Decision::StayApart { may_be: candidates },
            (_, &[person])
                if is_contemporary(person)
                    && (name.is_abbreviated() || has_same_first_name(name, self.people[person].name())) =>
            {
                Decision::Join { person, is_assumed: true }
            }
            _ => Decision::StayApart { may_be: candidates },
        }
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
