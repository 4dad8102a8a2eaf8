//! This module validates the pairs of old and new player names that a user gives, and finds the games that they affect.
//!
//! Knowing those games in advance lets a rename rewrite only the segments that hold them, and warn of names that no
//! game has.

use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{GameId, Renames};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;
use shakmaty::Color;
use unicode_normalization::UnicodeNormalization;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::Corpus;
use crate::scan::{players_where, spellings_where};

/// The most names that get a warning of their own because no game has them. The rest are only counted.
const WARNINGS: usize = 10;

#[derive(Debug, thiserror::Error)]
enum BadRename {
    #[error("a player's name cannot be empty")]
    Empty,
    #[error("{old:?} has two new names, {first:?} and {second:?}")]
    Twice { old: String, first: String, second: String },
}

impl Invalid for BadRename {}

/// Returns the renames, and the names that are paired with themselves.
pub fn parse_renames(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<(Renames, Vec<String>)> {
    let (mut renames, mut unchanged, mut seen) = (Renames::default(), Vec::new(), HashMap::default());
    for (old, new) in pairs {
        let (old, new) = (old.as_ref().trim(), new.as_ref().trim());
        if old.is_empty() || new.is_empty() {
            return Err(BadRename::Empty.into());
        }
        pgn::check_tag("White", new)?;
        if let Some(first) = seen.insert(old, new).filter(|&first| first != new) {
            let [old, first, second] = [old, first, new].map(str::to_owned);
            return Err(BadRename::Twice { old, first, second }.into());
        }
        if old == new {
            unchanged.push(old.to_owned());
        }
        renames.set(old, new);
    }
    Ok((renames, unchanged))
}

/// The games and names in a corpus that some renames affect.
#[derive(Default)]
pub struct Renamed {
    /// The ids of the affected games, in ascending order.
    pub games: Vec<GameId>,
    /// The old names that any game has.
    pub names: HashSet<String>,
}

/// Finds the games and names that `renames` affects. It reads only the player lists and the headers, and no tags.
pub fn find_renamed(corpus: &Corpus, renames: &Renames) -> Result<Renamed> {
    let mut found = Renamed::default();
    if renames.is_empty() {
        return Ok(found);
    }
    for segment_index in 0..corpus.entries().len() {
        check_cancelled()?;
        let segment = corpus.segment(segment_index)?;
        let renamed = players_where(&segment, |name| renames.new_name(name).is_some())?;
        for player in renamed.iter() {
            found.names.extend(segment.players()?.name(player)?.map(str::to_owned));
        }
        for morsel in corpus.morsels_of(segment_index).filter(|_| renamed.any()) {
            let morsel = corpus.morsel(morsel)?;
            let (white, black) = (morsel.player_ids(Color::White)?, morsel.player_ids(Color::Black)?);
            let is_renamed =
                |&index: &usize| renamed.get(white[index] as usize) || renamed.get(black[index] as usize);
            found.games.extend((0..morsel.len()).filter(is_renamed).map(|index| morsel.id(index)));
        }
    }
    Ok(found)
}

/// Gives `remembered` the FIDE ids that the corpus has for the old and the new names of `renames`.
pub fn add_fide_ids(remembered: &mut Renames, renames: &Renames, corpus: &Corpus) -> Result<()> {
    let mut old_names: HashMap<&str, Vec<&str>> = HashMap::default();
    for (old, new) in renames.pairs() {
        old_names.entry(old).or_default().push(old);
        old_names.entry(new).or_default().push(old);
    }
    for spelling in spellings_where(corpus, |name| old_names.contains_key(name))? {
        let Some(id) = spelling.fide_id else { continue };
        for old in old_names.get(spelling.text.as_str()).into_iter().flatten() {
            remembered.add_fide_id(old, id);
        }
    }
    Ok(())
}

/// Returns a name with its accents composed, and with plain spaces in place of no-break spaces.
pub fn usual_spelling(name: &str) -> String {
    name.replace(['\u{a0}', '\u{202f}'], " ").nfc().collect()
}

/// Warns of the old names that no game has. Names with the same [usual spelling](usual_spelling) count as one.
pub fn absent_name_warnings(renames: &Renames, found: &Renamed) -> Vec<String> {
    let mut handled: HashSet<String> = found.names.iter().map(|name| usual_spelling(name)).collect();
    let old_names = renames.pairs().map(|(old, _)| old);
    let absent: Vec<&str> = old_names.filter(|old| handled.insert(usual_spelling(old))).collect();
    let mut warnings: Vec<_> =
        absent.iter().take(WARNINGS).map(|old| format!("no game has the player {old:?}")).collect();
    let unlisted = absent.len() - warnings.len();
    if unlisted > 0 {
        warnings.push(format!("nor {unlisted} more of the names"));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_found_in_its_usual_spelling_draws_no_warning() {
        let (renames, _) = parse_renames(&[("Re\u{301}ti", "X"), ("Réti", "X"), ("Tal", "Y")]).unwrap();
        let found = Renamed { games: Vec::new(), names: ["Réti".to_owned()].into_iter().collect() };
        assert_eq!(absent_name_warnings(&renames, &found), ["no game has the player \"Tal\""]);
    }
}
