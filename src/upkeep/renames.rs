//! New names for players.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use shakmaty::Color;

use crate::background::check_cancelled;
use crate::chess::{Game, GameId};
use crate::corpus::Corpus;
use crate::error::Invalid;
use crate::{Result, pgn};

/// How many of the names that no game has are spelled out.
const WARNINGS: usize = 10;

#[derive(Debug, thiserror::Error)]
enum BadRename {
    #[error("a player's name cannot be empty")]
    Empty,
    #[error("{old:?} has two new names, {first:?} and {second:?}")]
    Twice { old: String, first: String, second: String },
}

impl Invalid for BadRename {}

/// The new name for each old one.
pub struct Renames(IndexMap<String, String, RandomState>);

pub struct Renamed {
    /// They rise.
    pub games: Vec<GameId>,
    pub warnings: Vec<String>,
}

impl Renames {
    pub fn new(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Renames> {
        let mut names: IndexMap<String, String, _> = IndexMap::default();
        for (old, new) in pairs {
            let (old, new) = (old.as_ref().trim(), new.as_ref().trim());
            if old.is_empty() || new.is_empty() {
                return Err(BadRename::Empty.into());
            }
            pgn::check_tag("White", new)?;
            if let Some(first) = names.insert(old.to_owned(), new.to_owned()).filter(|first| first != new) {
                return Err(BadRename::Twice { old: old.to_owned(), first, second: new.to_owned() }.into());
            }
        }
        names.retain(|old, new| old != new);
        Ok(Renames(names))
    }

    pub fn apply(&self, game: &mut Game) {
        for color in Color::ALL {
            if let Some(new) = game.player(color).and_then(|old| self.0.get(old)) {
                game.tags.set(color.fold_wb("White", "Black"), new);
            }
        }
    }

    /// From the lists of players and the headers, without reading any tags.
    pub fn find_in(&self, corpus: &Corpus) -> Result<Renamed> {
        let (mut games, mut found) = (Vec::new(), HashSet::default());
        for place in 0..corpus.entries().len() {
            check_cancelled()?;
            let segment = corpus.segment(place)?;
            let (players, mut renamed) = (segment.players()?, HashSet::default());
            for player in 0..players.id_count() {
                if let Some(pair) = players.name(player)?.and_then(|name| self.0.get_index_of(name)) {
                    found.insert(pair);
                    renamed.insert(player as u32);
                }
            }
            for morsel in corpus.morsels_of(place).filter(|_| !renamed.is_empty()) {
                let morsel = corpus.morsel(morsel)?;
                let (white, black) = (morsel.player_ids(Color::White)?, morsel.player_ids(Color::Black)?);
                let is_renamed =
                    |&index: &usize| renamed.contains(&white[index]) || renamed.contains(&black[index]);
                games.extend((0..morsel.len()).filter(is_renamed).map(|index| morsel.id(index)));
            }
        }
        let absent = self.0.keys().enumerate().filter(|(pair, _)| !found.contains(pair));
        let mut warnings: Vec<_> =
            absent.take(WARNINGS).map(|(_, old)| format!("no game has the player {old:?}")).collect();
        if self.0.len() - found.len() > WARNINGS {
            warnings.push(format!("nor {} more of the names", self.0.len() - found.len() - WARNINGS));
        }
        Ok(Renamed { games, warnings })
    }
}
