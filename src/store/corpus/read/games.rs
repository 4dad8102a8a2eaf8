//! This module finds the morsels of a corpus, and reads whole games by their ids.
//!
//! A morsel is a range of consecutive games in one segment. Ids ascend through the segments, with gaps where games were
//! removed, so a game is found by binary search.

#![warn(missing_docs)]

use std::ops::{Range, RangeInclusive};

use plyscan_engine::chess::{Game, GameId, Sidecar};
use plyscan_engine::error::Invalid;

use crate::Result;
use crate::background::check_cancelled;
use crate::columns::GameColumn;
use crate::corpus::format::facts::OptionalData;
use crate::corpus::{Corpus, Coverage, MORSEL_GAMES, Morsel, MorselId, SegmentEntry, version_1};
use crate::parallel::{each_or_error, map_in_order};

/// The error for an id that no game of a corpus has.
#[derive(Debug, thiserror::Error)]
pub enum NoSuchGame {
    /// The corpus has never had a game with so high an id.
    #[error("there is no game {id}: the corpus has had {next_game} games, numbered from 0")]
    Past {
        /// The id that was asked for.
        id: GameId,
        /// The id that the next added game will get.
        next_game: u64,
    },
    /// The game with this id has been removed.
    #[error("there is no game {0}: it has been removed")]
    Removed(GameId),
}

impl Invalid for NoSuchGame {}

impl Corpus {
    #[doc(hidden)]
    pub fn entry_of(&self, morsel: MorselId) -> &SegmentEntry {
        &self.entries()[morsel.segment as usize]
    }

    /// Returns all morsels, in the order of their games.
    #[doc(hidden)]
    pub fn morsels(&self) -> Vec<MorselId> {
        (0..self.entries().len()).flat_map(|segment_index| self.morsels_of(segment_index)).collect()
    }

    pub(crate) fn morsels_of(&self, segment_index: usize) -> impl Iterator<Item = MorselId> + use<> {
        let firsts = (0..self.entries()[segment_index].games).step_by(MORSEL_GAMES);
        firsts.map(move |first| MorselId { segment: segment_index as u32, first })
    }

    pub(crate) fn morsel(&self, id: MorselId) -> Result<Morsel> {
        Ok(Morsel::holding(self, self.segment(id.segment as usize)?, id.first as usize))
    }

    /// Returns a range that contains all ids of the morsel. It uses only the manifest, so the range can be wider than
    /// necessary.
    #[doc(hidden)]
    pub fn ids_of(&self, morsel: MorselId) -> RangeInclusive<u64> {
        let entry = self.entry_of(morsel);
        let games_after = u64::from(entry.games - morsel.first).saturating_sub(MORSEL_GAMES as u64);
        entry.first_game + u64::from(morsel.first)..=entry.end_game - games_after - 1
    }

    /// Returns the morsel that holds a game, or `None` if no game has this id.
    #[doc(hidden)]
    pub fn locate(&self, id: GameId) -> Result<Option<Morsel>> {
        let segment_index = self.entries().partition_point(|entry| entry.end_game <= id.0);
        if self.entries().get(segment_index).is_none_or(|entry| id.0 < entry.first_game) {
            return Ok(None);
        }
        let segment = self.segment(segment_index)?;
        Ok(segment.index_of(id).map(|game| Morsel::holding(self, segment, game)))
    }

    /// Groups ascending ids by morsel, and yields each morsel with the indices of those games in it. An id that no game
    /// has yields an error and ends the iteration.
    #[doc(hidden)]
    pub fn by_morsel(&self, mut ids: &[GameId]) -> impl Iterator<Item = Result<(Morsel, Vec<usize>)>> {
        std::iter::from_fn(move || {
            let rest = std::mem::take(&mut ids);
            Some(self.require(*rest.first()?).map(|morsel| {
                let indices: Vec<usize> = rest.iter().map_while(|&id| morsel.index_of(id)).collect();
                ids = &rest[indices.len()..];
                (morsel, indices)
            }))
        })
    }

    fn require(&self, id: GameId) -> Result<Morsel> {
        let next_game = self.manifest().next_game;
        let missing =
            if id.0 < next_game { NoSuchGame::Removed(id) } else { NoSuchGame::Past { id, next_game } };
        Ok(self.locate(id)?.ok_or(missing)?)
    }

    /// Reads whole games, in the order of `ids`.
    pub(crate) fn read_games(&self, ids: &[GameId]) -> Result<Vec<Game>> {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let mut games = Vec::with_capacity(sorted.len());
        for selection in self.by_morsel(&sorted) {
            check_cancelled()?;
            let (morsel, indices) = selection?;
            games.extend(morsel.games(&indices)?);
        }
        if sorted == ids {
            return Ok(games);
        }
        Ok(ids.iter().map(|id| games[sorted.partition_point(|known| known < id)].clone()).collect())
    }

    /// Reads, in order, all games of the segments at these indices in the manifest.
    pub(crate) fn games_of(
        &self,
        segment_indices: Range<usize>,
    ) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        let corpus = self.clone();
        let morsels: Vec<_> = segment_indices.flat_map(|index| self.morsels_of(index)).collect();
        whole_games(morsels.into_iter().map(move |morsel| {
            let morsel = corpus.morsel(morsel)?;
            let all = (0..morsel.len()).collect();
            Ok((morsel, all))
        }))
    }

    #[doc(hidden)]
    pub fn all_games(&self) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        self.games_of(0..self.entries().len())
    }

    #[doc(hidden)]
    pub fn read_game(&self, id: GameId) -> Result<Game> {
        Ok(self.read_games(&[id])?.swap_remove(0))
    }

    /// Counts the games that have each kind of optional data. An engine's analysis counts as evaluations.
    #[doc(hidden)]
    pub fn coverage(&self) -> Result<Coverage> {
        let analysed = self.analysed_games()?.without_own_evals;
        let mut all =
            Coverage::from_fn(
                |kind| if kind == OptionalData::Sidecar(Sidecar::Evals) { analysed } else { 0 },
            );
        for (segment_index, entry) in self.entries().iter().enumerate() {
            match entry.facts {
                Some(facts) => all += facts.games_with,
                None => {
                    for morsel in self.morsels_of(segment_index) {
                        all += version_1::coverage(&self.morsel(morsel)?)?;
                    }
                }
            }
        }
        Ok(all)
    }
}

/// Reads the selected games with their ids. Each selection is a morsel and the ascending indices of games in it.
pub fn whole_games<I>(selections: I) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<I>
where
    I: Iterator<Item = Result<(Morsel, Vec<usize>)>> + Send,
{
    let portions = selections.flat_map(|selection| each_or_error(selection.and_then(portions)));
    let read = |portion: Result<(Morsel, Vec<usize>)>| {
        let (morsel, indices) = portion?;
        Ok(morsel.ids(&indices).into_iter().zip(morsel.games(&indices)?).collect())
    };
    map_in_order(portions, 1, read).flat_map(each_or_error)
}

/// Splits a selection into pieces whose tags fit in one batch.
fn portions((morsel, indices): (Morsel, Vec<usize>)) -> Result<Vec<(Morsel, Vec<usize>)>> {
    if indices.is_empty() {
        return Ok(Vec::new());
    }
    let runs = morsel.portions(&[GameColumn::Tags], &indices)?;
    Ok(runs.into_iter().map(|run| (morsel.clone(), indices[run].to_vec())).collect())
}
