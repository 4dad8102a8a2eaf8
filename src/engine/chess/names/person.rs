//! This module defines a person as a set of spellings, each with the career of its games.

use std::cmp::Reverse;

use super::Career;
use super::player_name::PlayerName;
use crate::chess::FideId;

/// Of several people who fit a name, one gets the name if they have this many times the games of all the others together.
const CLEAR_MAJORITY: u64 = 10;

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

    pub(super) fn absorb(&mut self, mut other: Person, is_assumed: bool) {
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
    pub(super) fn may_have_name(&self, shorter: &PlayerName) -> bool {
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

/// Returns the only one of the `candidates`, or the one who has many times the games of all the others. The candidates are
/// indices into `people`.
pub(super) fn clear_favourite(people: &[Person], candidates: &[usize]) -> Option<usize> {
    let games = |index: &usize| u64::from(people[*index].career.games);
    let favourite = candidates.iter().max_by_key(|index| games(index))?;
    let others: u64 = candidates.iter().map(games).sum::<u64>() - games(favourite);
    (games(favourite) >= CLEAR_MAJORITY * others).then_some(*favourite)
}
