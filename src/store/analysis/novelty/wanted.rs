//! This module holds the positions of one round of a search for novelties, and strikes out those that the corpus had seen
//! before.
//!
//! Each position belongs to the earliest of the asked games that has it, and is struck out as soon as any earlier game is
//! found to have it too. Common positions are struck out by the first few morsels, so the rest of the corpus is searched
//! only for rare ones, and nearly all of its games are dismissed by their hashes.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Date, GameMoves, HeaderField, MoveWord, PlayOrder, Sidecars, State};
use rayon::prelude::*;

use super::prefilter::{BoardHash, Prefilter};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel};

/// The corpus is read in stages, between which the known positions are dropped. Each stage has this many times the morsels
/// of the one before it.
const STAGE_GROWTH: usize = 4;
/// Room is reserved for this many positions of each asked game, which saves growing their table.
const USUAL_PLIES: usize = 100;
/// Room is reserved for at most this many games, because a round takes fewer positions of each where there are more.
const FEW_GAMES: usize = 1000;

/// The index of a game among those that are asked about.
pub type AskedGame = u32;

/// This replaces the [`AskedGame`] of a position once an earlier game is known to have had it.
const KNOWN: AskedGame = AskedGame::MAX;

/// Returns a function that gives the date of a game from its index in the morsel. A game without one comes last.
fn dates(morsel: &Morsel) -> Result<impl Fn(usize) -> Date> {
    let values = morsel.values(HeaderField::Date)?;
    Ok(move |index| Date(values(index).map_or(u32::MAX, |date| date as u32)))
}

/// Returns the order of play of these games, in which those without a date come last. The indices must be ascending.
pub fn play_orders(morsel: &Morsel, indices: &[usize]) -> Result<Vec<PlayOrder>> {
    let (date, mut orders) = (dates(morsel)?, morsel.play_orders(indices)?);
    orders.iter_mut().zip(indices).for_each(|(order, &index)| order.date = date(index));
    Ok(orders)
}

/// A hash of a position.
type PositionKey = u64;

/// This hashes plain numbers, because the derived `Hash` of their types is not inlined, and then takes several times as
/// long.
#[inline(always)]
fn position_key(state: &State) -> PositionKey {
    let (planes, turn, castling, en_passant) = state.repetition_key();
    let mut hasher = FixedState::default().build_hasher();
    for plane in planes.0 {
        hasher.write_u64(plane);
    }
    hasher.write_u64(castling.0);
    hasher.write_u8(turn.is_white().into());
    hasher.write_u8(en_passant.map_or(u8::MAX, u8::from));
    hasher.finish()
}

struct WantedPosition {
    hash: BoardHash,
    /// The earliest asked game that has the position in this round, or [`KNOWN`].
    first_game: AtomicU32,
}

/// The positions that a round looks for.
pub struct WantedPositions<'a> {
    /// The order of play of each asked game.
    orders: &'a [PlayOrder],
    positions: HashMap<PositionKey, WantedPosition>,
    /// The fewest pieces in one of the positions.
    fewest_pieces: usize,
}

impl<'a> WantedPositions<'a> {
    pub fn new(orders: &'a [PlayOrder]) -> WantedPositions<'a> {
        let positions =
            HashMap::with_capacity_and_hasher(orders.len().min(FEW_GAMES) * USUAL_PLIES, <_>::default());
        WantedPositions { orders, positions, fewest_pieces: usize::MAX }
    }

    /// Adds the positions after some moves of a game, which it plays in turn from the position `state`.
    pub fn add(&mut self, game: AskedGame, mut state: State, words: &[MoveWord]) {
        let mut hash = BoardHash::new(&state);
        for &word in words {
            state.play(word);
            hash = hash.after(word);
            let new = WantedPosition { hash, first_game: AtomicU32::new(game) };
            let first_game = self.positions.entry(position_key(&state)).or_insert(new).first_game.get_mut();
            if self.orders[game as usize] < self.orders[*first_game as usize] {
                *first_game = game;
            }
            self.fewest_pieces = self.fewest_pieces.min(state.planes.occupied().count());
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Returns whether no earlier game is known to have had a position that was added for this game.
    pub fn is_new(&self, game: AskedGame, state: &State) -> bool {
        self.positions.get(&position_key(state)).is_some_and(|wanted| wanted.first_game.load(Relaxed) == game)
    }

    /// Removes each position that some game of the corpus had before the asked games did.
    pub fn remove_known(&mut self, corpus: &Corpus) -> Result<()> {
        let morsels = corpus.morsels();
        let (mut unread, mut stage_len) = (&morsels[..], rayon::current_num_threads());
        while !unread.is_empty() {
            let date_of =
                |wanted: &WantedPosition| self.orders[wanted.first_game.load(Relaxed) as usize].date;
            let Some(latest) = self.positions.values().map(date_of).max() else { break };
            let filter = self.filter();
            let (stage, later) = unread.split_at(stage_len.min(unread.len()));
            stage.par_iter().with_max_len(1).try_for_each(|&morsel| {
                check_cancelled()?;
                self.mark_known(&corpus.morsel(morsel)?, &filter, latest)
            })?;
            self.positions.retain(|_, wanted| *wanted.first_game.get_mut() != KNOWN);
            (unread, stage_len) = (later, stage_len * STAGE_GROWTH);
        }
        Ok(())
    }

    fn filter(&self) -> Prefilter {
        let hashes: Vec<BoardHash> = self.positions.values().map(|wanted| wanted.hash).collect();
        Prefilter::new(&hashes, self.fewest_pieces)
    }

    /// Marks the positions that a game of this morsel had first. No game after the date `latest` can have done so.
    fn mark_known(&self, morsel: &Morsel, filter: &Prefilter, latest: Date) -> Result<()> {
        let (morsel_moves, date) = (morsel.moves(Sidecars::NONE)?, dates(morsel)?);
        let mut games = Bits::ones(morsel.len());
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
                let Some(wanted) = self.positions.get(&position_key(&state)) else {
                    continue;
                };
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
        (game != KNOWN).then(|| &self.orders[game as usize])
    }
}
