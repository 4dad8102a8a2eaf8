//! This module holds the positions of one round of a search for novelties, and strikes out those that the corpus had seen
//! before.
//!
//! Each position belongs to the earliest of the asked games that has it, and is struck out as soon as any earlier game is
//! found to have it too. Common positions are struck out by the first few morsels, so the rest of the corpus is searched
//! only for rare ones, and nearly all of its games are dismissed by their hashes.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use plyscan_engine::chess::{Date, GameMoves, MoveWord, PlayOrder, Sidecars, State};
use rayon::prelude::*;

use super::asked::{AskedGames, AskedIndex, dates, play_orders};
use super::key::{PositionKey, position_key};
use super::prefilter::{BoardHash, Prefilter};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel};

/// The corpus is read in stages, between which the known positions are dropped. Each stage has this many times the morsels
/// of the one before it.
const STAGE_GROWTH: usize = 4;
/// The positions are divided among this many hash tables, so that several threads can add to them at once.
const SHARDS: usize = 32;

/// This replaces the [`AskedIndex`] of a position once an earlier game is known to have had it.
const KNOWN: AskedIndex = AskedIndex::MAX;

fn shard_of(key: PositionKey) -> usize {
    key as usize % SHARDS
}

struct WantedPosition {
    hash: BoardHash,
    /// The earliest asked game that has the position in this round, or [`KNOWN`].
    first_game: AtomicU32,
}

/// The positions of some asked games, by shard. A position is listed each time that one of the games has it.
#[derive(Default)]
pub struct PositionList([Vec<(PositionKey, BoardHash, AskedIndex)>; SHARDS]);

impl PositionList {
    /// Adds the positions after some moves of a game, which it plays in turn from the position `state`.
    pub fn add(&mut self, game: AskedIndex, mut state: State, words: &[MoveWord]) {
        let mut hash = BoardHash::new(&state);
        for &word in words {
            state.play(word);
            hash = hash.after(word);
            let key = position_key(&state);
            self.0[shard_of(key)].push((key, hash, game));
        }
    }
}

/// The positions that a round looks for.
pub struct WantedPositions<'a> {
    asked: &'a AskedGames,
    /// The numbers of pieces that the positions may have.
    pieces: RangeInclusive<usize>,
    shards: [HashMap<PositionKey, WantedPosition>; SHARDS],
}

impl<'a> WantedPositions<'a> {
    pub fn new(
        asked: &'a AskedGames,
        pieces: RangeInclusive<usize>,
        lists: impl ParallelIterator<Item = Result<PositionList>>,
    ) -> Result<WantedPositions<'a>> {
        let shards: [Mutex<HashMap<_, _>>; SHARDS] = Default::default();
        lists.try_for_each(|list| -> Result<()> {
            for (shard, positions) in shards.iter().zip(list?.0) {
                let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
                for (key, hash, game) in positions {
                    let new = WantedPosition { hash, first_game: AtomicU32::new(game) };
                    let first_game = shard.entry(key).or_insert(new).first_game.get_mut();
                    if asked.order(game) < asked.order(*first_game) {
                        *first_game = game;
                    }
                }
            }
            Ok(())
        })?;
        let shards = shards.map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner));
        Ok(WantedPositions { asked, pieces, shards })
    }

    #[inline]
    fn get(&self, state: &State) -> Option<&WantedPosition> {
        let key = position_key(state);
        self.shards[shard_of(key)].get(&key)
    }

    /// Returns whether no earlier game is known to have had a position that was added for this game.
    pub fn is_new(&self, game: AskedIndex, state: &State) -> bool {
        self.get(state).is_some_and(|wanted| wanted.first_game.load(Relaxed) == game)
    }

    /// Removes each position that some game of the corpus had before the asked games did.
    pub fn remove_known(&mut self, corpus: &Corpus) -> Result<()> {
        let (morsels, latest) = (corpus.morsels(), self.asked.latest_date());
        let (mut unread, mut stage_len) = (&morsels[..], rayon::current_num_threads());
        while !unread.is_empty() && self.shards.iter().any(|shard| !shard.is_empty()) {
            let filter = self.filter();
            let (stage, later) = unread.split_at(stage_len.min(unread.len()));
            stage.par_iter().with_max_len(1).try_for_each(|&morsel| {
                check_cancelled()?;
                self.mark_known(&corpus.morsel(morsel)?, &filter, latest)
            })?;
            self.shards
                .par_iter_mut()
                .for_each(|shard| shard.retain(|_, wanted| *wanted.first_game.get_mut() != KNOWN));
            (unread, stage_len) = (later, stage_len * STAGE_GROWTH);
        }
        Ok(())
    }

    fn filter(&self) -> Prefilter {
        let hashes: Vec<BoardHash> =
            self.shards.par_iter().flat_map_iter(|shard| shard.values().map(|wanted| wanted.hash)).collect();
        Prefilter::new(&hashes, self.pieces.clone())
    }

    /// Marks the positions that a game of this morsel had first. No game after the date `latest` can have done so.
    fn mark_known(&self, morsel: &Morsel, filter: &Prefilter, latest: Date) -> Result<()> {
        let (morsel_moves, date) = (morsel.moves(Sidecars::NONE)?, dates(morsel)?);
        let mut games = self.asked.without_copies(morsel);
        games.retain(|index| date(index) <= latest);
        // Times and rounds are slow to read, so they are read only for the games whose dates decide nothing.
        let mut on_same_day: Vec<(usize, &WantedPosition)> = Vec::new();
        let (mut reader, mut found) = (morsel_moves.reader(&games), Vec::new());
        while let Some((index, GameMoves { start, words, .. })) = reader.next()? {
            filter.find(start, words, &mut found);
            if found.is_empty() {
                continue;
            }
            let game_moves = morsel_moves.get(index)?;
            for state in game_moves.states_at(found.iter().copied()) {
                let Some(wanted) = self.get(&state) else { continue };
                match self.first_order(wanted) {
                    Some(first) if date(index) < first.date => wanted.first_game.store(KNOWN, Relaxed),
                    Some(first) if date(index) == first.date && morsel.id(index) != first.id => {
                        on_same_day.push((index, wanted));
                    }
                    _ => {}
                }
            }
        }
        on_same_day.retain(|(_, wanted)| self.first_order(wanted).is_some());
        let by_game = || on_same_day.chunk_by(|a, b| a.0 == b.0);
        let indices: Vec<usize> = by_game().map(|of_game| of_game[0].0).collect();
        for (of_game, order) in by_game().zip(play_orders(morsel, &indices)?) {
            for (_, wanted) in of_game {
                if self.first_order(wanted).is_some_and(|first| order < *first) {
                    wanted.first_game.store(KNOWN, Relaxed);
                }
            }
        }
        Ok(())
    }

    /// Returns the order of the first asked game that has a position, or `None` if the position is known to be older.
    fn first_order(&self, wanted: &WantedPosition) -> Option<&PlayOrder> {
        let game = wanted.first_game.load(Relaxed);
        (game != KNOWN).then(|| self.asked.order(game))
    }
}
