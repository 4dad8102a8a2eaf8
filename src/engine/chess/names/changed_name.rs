//! This module finds the people whose name a collection has changed.
//!
//! It adds a second surname when a player marries, or when it starts to write both Spanish surnames: `Alder,A` becomes
//! `Alder Birch,A`. It also exchanges the surname and the first name of some Asian players: `Ann,A` becomes `Alder,Ann`.
//! But two people can have such names too, so the letters alone never decide.

use foldhash::HashMap;

use super::person::{Person, clear_favourite};
use super::player_name::{NameKind, NameSplit, PlayerName};
use super::{Continuity, NameWord};

/// If two names share only the start of a word, one of them needs this many games for their ratings to link them. If
/// the surname and the first name are exchanged, both do.
const FEWEST_GAMES: u32 = 5;

/// The indices of two people who are one. The surname of `shorter` is the first surname or the first name of `longer`.
#[derive(Clone, Copy)]
pub(super) struct ChangedName {
    pub shorter: usize,
    pub longer: usize,
}

/// Returns the pairs of people in which each is the only one who fits the other, or the clear favourite. Nobody is in two
/// pairs.
pub(super) fn changed_names(people: &[Person]) -> Vec<ChangedName> {
    let decided = || (0..people.len()).filter(|&index| people[index].may_be.is_empty());
    // A key is a surname and an initial that the shorter name may have.
    let key = |surname: &NameWord, next: &NameWord| (surname.plain().to_owned(), next.plain().chars().next());
    let mut by_shorter_name: HashMap<_, Vec<usize>> = HashMap::default();
    for longer in decided() {
        for split in &people[longer].name().splits {
            let Some(first_name) = split.given.first() else { continue };
            let shortened = split.first_of_two_surnames().map(|surname| key(&surname, first_name));
            for key in shortened.into_iter().chain([key(first_name, &split.surname)]) {
                by_shorter_name.entry(key).or_default().push(longer);
            }
        }
    }

    let (mut partners, mut pairs) = (HashMap::<usize, Vec<usize>>::default(), Vec::new());
    for shorter in decided() {
        let splits = people[shorter].name().splits.iter();
        let keys = splits.filter_map(|split| Some(key(&split.surname, split.given.first()?)));
        let mut candidates: Vec<usize> =
            keys.filter_map(|key| by_shorter_name.get(&key)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        for longer in candidates {
            if longer != shorter && may_be_one_person(&people[shorter], &people[longer]) {
                partners.entry(shorter).or_default().push(longer);
                partners.entry(longer).or_default().push(shorter);
                pairs.push(ChangedName { shorter, longer });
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
    if shorter.fide_id.is_some() && longer.fide_id.is_some() {
        return false;
    }
    let (short_career, long_career) = (&shorter.career, &longer.career);
    let adds_surname = long_name.adds_surname_to(short_name);
    if adds_surname && has_same_whole_first_name(short_name, long_name) {
        return match (short_career.peak_rating, long_career.peak_rating) {
            (Some(_), Some(_)) => short_career.continuity_with(long_career).is_close(),
            (None, None) => short_career.continuity_with(long_career) != Continuity::Apart,
            _ => short_career.years_between(long_career) == 0,
        };
    }
    let is_exchanged =
        short_name.is_abbreviated() && short_name.any_splits(long_name, NameSplit::is_exchanged_form_of);
    // Without a comma, nothing says which word is the surname.
    let have_commas = short_name.kind == NameKind::SurnameFirst && long_name.kind == NameKind::SurnameFirst;
    // A weekly collection that has written `Alder Birch,A` keeps to that, so a later `Alder,Ann` is somebody else.
    let is_newcomer =
        longer.best_spelling().name.is_abbreviated() && short_career.first_year() > long_career.first_year();
    let is_established = [short_career, long_career].map(|career| career.games >= FEWEST_GAMES);
    let has_enough_games =
        if adds_surname { is_established.contains(&true) } else { !is_established.contains(&false) };
    (adds_surname || is_exchanged)
        && have_commas
        && !is_newcomer
        && has_enough_games
        && short_career.continuity_with(long_career).is_close()
        && !short_career.is_interrupted_by(long_career)
}

fn has_same_whole_first_name(a: &PlayerName, b: &PlayerName) -> bool {
    a.any_splits(b, |a, b| {
        let first_names = a.given.first().zip(b.given.first());
        b.adds_surname_to(a) && !a.is_abbreviated && first_names.is_some_and(|(a, b)| a.equals(b))
    })
}
