//! New names for players. A corpus keeps its renames, so that games which are added later get them too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::chess::Game;

/// The new name for each old one. All pairs apply at once, so two names can be exchanged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Renames(BTreeMap<String, String>);

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn new_name(&self, old: &str) -> Option<&str> {
        self.0.get(old).map(String::as_str)
    }

    /// Returns each old name with its new one.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(old, new)| (old.as_str(), new.as_str()))
    }

    /// Sets the new name of `old`. Giving a name to itself removes its pair.
    pub fn set(&mut self, old: &str, new: &str) {
        if old == new {
            self.0.remove(old);
        } else {
            self.0.insert(old.to_owned(), new.to_owned());
        }
    }

    pub fn apply(&self, game: &mut Game) {
        for color in Color::ALL {
            if let Some(new) = game.player(color).and_then(|old| self.new_name(old)) {
                game.tags.set(color.fold_wb("White", "Black"), new);
            }
        }
    }

    /// Returns the renames that do what these and then `later` do.
    #[must_use]
    pub fn followed_by(&self, later: &Renames) -> Renames {
        let mut both = later.clone();
        for (old, new) in self.pairs() {
            both.set(old, later.new_name(new).unwrap_or(new));
        }
        both
    }

    /// Returns the pairs that `applied` lacks. Applying an exchange of names twice would undo it.
    #[must_use]
    pub fn without(&self, applied: &Renames) -> Renames {
        let mut rest = self.clone();
        rest.0.retain(|old, new| applied.new_name(old) != Some(new));
        rest
    }
}
