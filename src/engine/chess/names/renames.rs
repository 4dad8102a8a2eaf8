//! This module defines new names for players. A corpus keeps its renames, so that games which are added later get them
//! too.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::chess::{FideId, Game};

/// The new name for each old one. All pairs apply at once, so two names can be exchanged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Renames {
    names: BTreeMap<String, String>,
    /// For each old name, this holds the FIDE ids that it and its new name had. A player with any other id is a
    /// namesake, and keeps the name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    fide_ids: BTreeMap<String, BTreeSet<FideId>>,
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn new_name(&self, old: &str) -> Option<&str> {
        self.names.get(old).map(String::as_str)
    }

    /// Returns each old name with its new one.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.names.iter().map(|(old, new)| (old.as_str(), new.as_str()))
    }

    /// Sets the new name of `old`. Giving a name to itself removes its pair.
    pub fn set(&mut self, old: &str, new: &str) {
        if old == new {
            self.names.remove(old);
            self.fide_ids.remove(old);
        } else {
            self.names.insert(old.to_owned(), new.to_owned());
        }
    }

    /// Records that the rename of `old` is meant for the player with this id.
    pub fn add_fide_id(&mut self, old: &str, id: FideId) {
        if self.names.contains_key(old) {
            self.fide_ids.entry(old.to_owned()).or_default().insert(id);
        }
    }

    /// Takes over the ids that `other` has for the old names of these renames.
    pub fn add_fide_ids_of(&mut self, other: &Renames) {
        for (old, ids) in &other.fide_ids {
            ids.iter().for_each(|&id| self.add_fide_id(old, id));
        }
    }

    /// Renames the players of a game, and returns whether a name has changed.
    pub fn apply(&self, game: &mut Game) -> bool {
        if self.pairs().next().is_none() {
            return false;
        }
        let mut has_changed = false;
        for color in Color::ALL {
            let Some(old) = game.player(color) else { continue };
            let Some(new) = self.new_name(old) else { continue };
            let ids = self.fide_ids.get(old).zip(FideId::from_tags(&game.tags, color));
            if ids.is_none_or(|(meant, id)| meant.contains(&id)) {
                game.tags.set(color.fold_wb("White", "Black"), new);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns the renames that have the effect of applying these and then `later`.
    #[must_use]
    pub fn followed_by(&self, later: &Renames) -> Renames {
        let mut both = later.clone();
        for (old, new) in self.pairs() {
            both.set(old, later.new_name(new).unwrap_or(new));
        }
        both.add_fide_ids_of(self);
        both
    }

    /// Returns the pairs that `applied` lacks. Applying an exchange of names twice would undo it.
    #[must_use]
    pub fn without(&self, applied: &Renames) -> Renames {
        let mut rest = self.clone();
        rest.names.retain(|old, new| applied.new_name(old) != Some(new));
        rest
    }
}
