//! This module finds the people whom a query asks for.
//!
//! A query that finds a person's whole name finds all that person's spellings. A query that finds
//! only an abbreviation gets its games unless an id or the ratings show that they are somebody else's.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::likeness::WordLikeness;
use super::people::has_same_first_name;
use super::person::best_of;
use super::{NameQuery, People, Person, PlayerSpelling, Resemblance};
use crate::chess::FideId;

impl People {
    /// Returns the people whose games `player(query)` selects, with the most games first.
    pub fn find(&self, query: &NameQuery) -> Vec<FoundPerson<'_>> {
        let with_all_spellings = |is_meant: &dyn Fn(&Person) -> bool| -> Vec<FoundPerson<'_>> {
            let meant = self.all().iter().enumerate().filter(|(_, person)| is_meant(person));
            meant.map(|(index, person)| FoundPerson::whole(index, person, true)).collect()
        };
        let mut found =
            with_all_spellings(&|person| person.fide_id.is_some() && person.fide_id == query.fide_id());
        if let Some(text) = query.exact_spelling() {
            let has_text = |person: &Person| person.spellings.iter().any(|spelling| spelling.text == text);
            // People without a FIDE id are preferred, as a person with one can be asked for by that id.
            found = with_all_spellings(&|person| has_text(person) && person.fide_id.is_none());
            if found.is_empty() {
                found = with_all_spellings(&has_text);
            }
        } else if found.is_empty() {
            found = self.find_by_name(query);
        }
        found.sort_by_key(|found| Reverse(found.games()));
        found
    }

    fn find_by_name(&self, query: &NameQuery) -> Vec<FoundPerson<'_>> {
        let query = query.narrowed_to(
            self.all().iter().flat_map(|person| &person.spellings).map(|spelling| &spelling.name),
        );
        let asked = query.name();
        // These people have just the name that is asked for, with its whole first name.
        let mut named: Vec<usize> =
            (0..self.all().len()).filter(|&index| self.all()[index].has_name(asked)).collect();
        // A federation is written to tell namesakes apart, so it asks for nobody else.
        if asked.has_federation() && !named.is_empty() {
            return named
                .into_iter()
                .map(|index| FoundPerson::whole(index, &self.all()[index], true))
                .collect();
        }
        named.retain(|_| !asked.is_abbreviated() && !asked.is_one_word());

        let mut found = Vec::new();
        for (index, person) in self.all().iter().enumerate() {
            // If nobody has the name as it was typed, another transliteration of the first name stands in for it.
            if person.has_name(asked) || (named.is_empty() && person.has_transliteration_of(asked)) {
                found.push(FoundPerson::whole(index, person, true));
                continue;
            }
            // The same holds if only one word of a double surname is asked for.
            let first_name = asked.first_name_likeness(person.name());
            if named.is_empty() && first_name == Some(WordLikeness::SoundsAlike) {
                found.push(FoundPerson::whole(index, person, false));
                continue;
            }
            let mut spellings: Vec<&PlayerSpelling> =
                person.spellings.iter().filter(|spelling| query.finds(&spelling.name)).collect();
            let is_linked =
                |&other: &usize| person.may_be.contains(&other) || self.is_undecided_form(other, index);
            if !named.is_empty() && !named.iter().any(is_linked) {
                // Grouping has compared these names with the one that is asked for, and has kept them apart.
                spellings.retain(|spelling| spelling.name.is_one_word() || spelling.name.is_team());
            }
            let is_overruled = |spelling: &PlayerSpelling| {
                person.spellings.iter().any(|other| {
                    let has_other_first_name = spelling.name.is_abbreviated()
                        && spelling.name.adds_surname_to(&other.name)
                        && asked.may_be_same_person(&spelling.name)
                        && !asked.adds_surname_to(&other.name);
                    (spelling.is_short_for(other) || has_other_first_name) && !query.finds(&other.name)
                })
            };
            // A whole name that looks like a typo of the one asked for does not overrule its abbreviations.
            let is_mistyped = !spellings.is_empty()
                && !person.name().is_abbreviated()
                && (first_name.is_some() || Resemblance::between(asked, person.name()).is_some());
            if is_mistyped || !spellings.iter().all(|spelling| is_overruled(spelling)) {
                found.push(FoundPerson::whole(index, person, false));
                continue;
            }
            // Only abbreviations fit, and the person's whole name is a different one. They still count if nothing
            // confirms that they are that person's.
            spellings.retain(|spelling| spelling.is_assumed);
            if !spellings.is_empty() {
                found.push(FoundPerson { index, person, spellings, has_asked_name: false });
            }
        }
        // A consultation game is no game of one of its players. But a surname alone asks for all who have it, and a team
        // is found by a member whose surname no single player has.
        let has_surname = |person: &Person| {
            !person.name().is_team()
                && asked.any_splits(person.name(), |asked, written| written.has_in_surname(asked))
        };
        if !asked.is_one_word() && !asked.is_team() && self.all().iter().any(has_surname) {
            found.retain(|found| !found.person.name().is_team());
        }
        found
    }

    /// Returns whether the person at index `shorter` is undecided and may be the one at `longer`, who has the same
    /// surname and first name. A person is undecided if grouping could not tell which longer name theirs stands for.
    fn is_undecided_form(&self, shorter: usize, longer: usize) -> bool {
        self.all()[shorter].may_be.contains(&longer)
            && has_same_first_name(self.all()[shorter].name(), self.all()[longer].name())
    }
}

/// A person whom a query finds.
#[derive(Clone)]
pub struct FoundPerson<'a> {
    /// The person's index in [`People::all`].
    pub index: usize,
    pub person: &'a Person,
    /// The spellings whose games count. There is at least one, and nearly always these are all of the person's.
    pub spellings: Vec<&'a PlayerSpelling>,
    /// Whether the person has exactly the name, spelling or id that was asked for.
    pub has_asked_name: bool,
}

impl<'a> FoundPerson<'a> {
    /// Makes a result in which all of the person's spellings count.
    fn whole(index: usize, person: &'a Person, has_asked_name: bool) -> FoundPerson<'a> {
        FoundPerson { index, person, spellings: person.spellings.iter().collect(), has_asked_name }
    }

    /// Returns whether another of these people has the same name, and a FIDE id that tells them apart.
    pub fn is_namesake_of(&self, others: &[FoundPerson<'_>]) -> bool {
        let name = &self.best_spelling().name;
        others.iter().any(|other| {
            other.index != self.index && other.person.fide_id.is_some() && other.person.has_name(name)
        })
    }

    pub fn games(&self) -> u64 {
        self.spellings.iter().map(|spelling| u64::from(spelling.career.games)).sum()
    }

    /// Returns the best of the spellings that count.
    pub fn best_spelling(&self) -> &'a PlayerSpelling {
        best_of(self.spellings.iter().copied()).unwrap_or(self.person.best_spelling())
    }
}

/// The spellings that a query finds, each with the FIDE ids under which it is found. `None` stands for games without an
/// id.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct FoundSpellings(HashMap<String, Vec<Option<FideId>>>);

impl FoundSpellings {
    pub fn new<'a>(people: impl IntoIterator<Item = &'a FoundPerson<'a>>) -> FoundSpellings {
        let mut found = FoundSpellings::default();
        for spelling in people.into_iter().flat_map(|person| &person.spellings) {
            let ids = found.0.entry(spelling.text.clone()).or_default();
            ids.push(spelling.fide_id);
            ids.sort_unstable();
        }
        found
    }

    /// Returns whether the spelling is found under any id, or without one.
    pub fn has_text(&self, text: &str) -> bool {
        self.0.contains_key(text)
    }

    pub fn has(&self, text: &str, fide_id: Option<FideId>) -> bool {
        self.0.get(text).is_some_and(|ids| ids.contains(&fide_id))
    }
}
