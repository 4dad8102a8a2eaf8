//! This module reads the variations of a morsel's games as trees.
//!
//! The moves of the variations are a sidecar. Their comments, glyphs, clocks and evaluations are stored only in the text
//! of the variations, which is parsed again if those are asked for.

use std::borrow::Cow;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{AnnotationKind, GameTree, Sidecar, Sidecars};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn::{TreeExtent, play_variations};

use crate::Result;
use crate::corpus::{Corpus, Morsel, MorselMoves};

/// The first version of the format that stores the moves of variations.
pub const FIRST_VERSION_WITH_TREES: u32 = 3;

#[derive(Debug, thiserror::Error)]
#[error(
    "an earlier release stored the variations of this corpus only as text; `plyscan upgrade` makes them searchable"
)]
pub struct UnbuiltTrees;

impl Invalid for UnbuiltTrees {}

/// A reader of the trees of one morsel.
pub struct MorselTrees<'a> {
    pub moves: MorselMoves<'a>,
    has_notes: bool,
}

impl Morsel {
    /// Returns a reader of trees, all of whose lines have the sidecars in `wanted`.
    pub fn trees(&self, wanted: Sidecars) -> Result<MorselTrees<'_>> {
        let has_notes = wanted != Sidecars::NONE;
        let needed = if has_notes { Sidecar::Annotations } else { Sidecar::Variations };
        Ok(MorselTrees { moves: self.moves(wanted.with(needed.into()))?, has_notes })
    }

    /// Returns a bit for each game, which is set if it has variations and may be set otherwise. It fails if the
    /// variations are stored only as text.
    pub fn may_have_variations(&self) -> Result<Bits> {
        if self.has_unbuilt_trees()? {
            return Err(UnbuiltTrees.into());
        }
        let mut games = Bits::zeros(self.len());
        self.may_have(Sidecar::Variations)?.into_iter().for_each(|run| games.fill(run));
        Ok(games)
    }

    fn has_unbuilt_trees(&self) -> Result<bool> {
        if self.segment().entry().version >= FIRST_VERSION_WITH_TREES {
            return Ok(false);
        }
        let morsel_moves = self.moves(Sidecar::Annotations.into())?;
        for index in self.may_have(Sidecar::Annotations)?.into_iter().flatten() {
            let annotations = morsel_moves.get(index)?.annotations;
            if annotations.iter().any(|annotation| annotation.kind == AnnotationKind::Variation) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Corpus {
    /// Returns whether some game has variations that are stored only as text.
    pub(crate) fn has_unbuilt_trees(&self) -> Result<bool> {
        for morsel in self.morsels() {
            if self.entry_of(morsel).version < FIRST_VERSION_WITH_TREES
                && self.morsel(morsel)?.has_unbuilt_trees()?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl MorselTrees<'_> {
    pub fn get(&self, index: usize) -> Result<GameTree<'_>> {
        let (main, elapsed) = (self.moves.get(index)?, self.moves.elapsed(index)?);
        if self.has_notes {
            let played = play_variations(main, TreeExtent::Notes);
            return Ok(GameTree {
                main,
                elapsed,
                variations: Cow::Owned(played.variations),
                notes: Cow::Owned(played.notes),
            });
        }
        Ok(GameTree {
            main,
            elapsed,
            variations: Cow::Borrowed(self.moves.variations(index)?),
            notes: Cow::default(),
        })
    }
}
