//! This module finds the people who appear both with and without a second surname, as `Alder,A` and `Alder Birch,A`.
//!
//! A collection changes such a name when a player marries, or when it starts to write both Spanish surnames. But two
//! people often share a first surname and an initial, so the letters alone never decide.

use foldhash::HashMap;

use super::person::{Person, clear_favourite};
use super::player_name::{NameKind, NameSplit, PlayerName};
use super::{Continuity, NameWord};

/// If two names share only the start of a first name, one of them needs this many games for their ratings to link them.
const FEWEST_GAMES: u32 = 5;

/// The indices of two people who are one. `longer` has the surname of `shorter`, and another after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SurnamePair {
    pub shorter: usize,
    pub longer: usize,
}

/// Returns the pairs of people in which each is the only one who fits the other, or the clear favourite. Nobody is in two
/// pairs.
pub(super) fn pairs_by_second_surname(people: &[Person]) -> Vec<SurnamePair> {
    let decided = || (0..people.len()).filter(|&index| people[index].may_be.is_empty());
    let mut by_first_surname: HashMap<String, Vec<usize>> = HashMap::default();
    for longer in decided() {
        for first_surname in people[longer].name().splits.iter().filter_map(NameSplit::first_of_two_surnames)
        {
            by_first_surname.entry(first_surname.plain().to_owned()).or_default().push(longer);
        }
    }

    let (mut partners, mut pairs) = (HashMap::<usize, Vec<usize>>::default(), Vec::new());
    for shorter in decided() {
        let surnames = people[shorter].name().splits.iter().map(|split| split.surname.plain());
        let mut candidates: Vec<usize> =
            surnames.filter_map(|surname| by_first_surname.get(surname)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        for longer in candidates {
            if longer != shorter && may_be_one_person(&people[shorter], &people[longer]) {
                partners.entry(shorter).or_default().push(longer);
                partners.entry(longer).or_default().push(shorter);
                pairs.push(SurnamePair { shorter, longer });
            }
        }
    }
    let favourite = |index: usize| clear_favourite(people, &partners[&index]);
    pairs.retain(|pair| {
        favourite(pair.shorter) == Some(pair.longer) && favourite(pair.longer) == Some(pair.shorter)
    });
    pairs
}

fn may_be_one_person(shorter: &Person, longer: &Person) -> bool {
    let (short_name, long_name) = (shorter.name(), longer.name());
    if (shorter.fide_id.is_some() && longer.fide_id.is_some()) || !long_name.adds_surname_to(short_name) {
        return false;
    }
    let continuity = shorter.career.continuity_with(&longer.career);
    if has_same_whole_first_name(short_name, long_name) {
        let lacks_ratings = shorter.career.peak_rating.is_none() || longer.career.peak_rating.is_none();
        return continuity.is_close() || (lacks_ratings && continuity != Continuity::Apart);
    }
    // Without a comma, the initial may be that of a surname.
    let have_commas = short_name.kind == NameKind::SurnameFirst && long_name.kind == NameKind::SurnameFirst;
    let first_year = |person: &Person| person.career.years.as_ref().map(|years| *years.start());
    // A weekly collection that has written `Alder Birch,A` keeps to that, so a later `Alder,Ann` is somebody else.
    let is_newcomer =
        longer.best_spelling().name.is_abbreviated() && first_year(shorter) > first_year(longer);
    have_commas
        && continuity.is_close()
        && shorter.career.games.max(longer.career.games) >= FEWEST_GAMES
        && !shorter.career.is_interrupted_by(&longer.career)
        && !is_newcomer
}

fn has_same_whole_first_name(a: &PlayerName, b: &PlayerName) -> bool {
    a.any_splits(b, |a, b| {
        let first_names = a.given.first().zip(b.given.first());
        b.adds_surname_to(a) && !a.is_abbreviated && first_names.is_some_and(|(a, b)| NameWord::equals(a, b))
    })
}
