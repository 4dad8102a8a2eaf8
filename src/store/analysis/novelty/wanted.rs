//! This module holds the moves of one round of a search for novelties, and strikes out those that the corpus had seen
//! before.
//!
//! Each move belongs to the earliest of the asked games that plays it, and is struck out as soon as any earlier game is
//! found to play it too. Common moves are struck out by the first few morsels, so the rest of the corpus is searched
//! only for rare ones, and nearly all of its games are dismissed by their hashes.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Date, GameMoves, HeaderField, MoveWord, PlayOrder, Sidecars, State};
use rayon::prelude::*;

use super::prefilter::{HashedMove, Prefilter};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel};

/// The corpus is read in stages, between which the known moves are dropped. Each stage has this many times the morsels
/// of the one before it.
const STAGE_GROWTH: usize = 4;
/// Room is reserved for this many moves of each asked game, which saves growing the table of moves.
const USUAL_MOVES: usize = 100;
/// Room is reserved for at most this many games, because a round takes fewer moves of each where there are more.
const FEW_GAMES: usize = 1000;

/// The index of a game among those that are asked about.
pub type AskedGame = u32;

/// This replaces the [`AskedGame`] of a move once an earlier game is known to have played it.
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

/// A hash of a move with the position before it.
type MoveKey = u64;

/// This hashes plain numbers, because the derived `Hash` of their types is not inlined, and then takes several times as
/// long.
#[inline(always)]
fn move_key(before: &State, word: MoveWord) -> MoveKey {
    // The move word already says whose turn it is.
    let (planes, _, castling, en_passant) = before.repetition_key();
    let mut hasher = FixedState::default().build_hasher();
    for plane in planes.0 {
        hasher.write_u64(plane);
    }
    hasher.write_u64(castling.0);
    hasher.write_u16(word.0);
    hasher.write_u8(en_passant.map_or(u8::MAX, u8::from));
    hasher.finish()
}

struct WantedMove {
    hashed: HashedMove,
    /// The earliest asked game that plays the move in this round, or [`KNOWN`].
    first_game: AtomicU32,
}

/// The moves that a round looks for.
pub struct WantedMoves<'a> {
    /// The order of play of each asked game.
    orders: &'a [PlayOrder],
    moves: HashMap<MoveKey, WantedMove>,
    /// The fewest pieces on a board before one of the moves.
    fewest_pieces: usize,
}

impl<'a> WantedMoves<'a> {
    pub fn new(orders: &'a [PlayOrder]) -> WantedMoves<'a> {
        let moves =
            HashMap::with_capacity_and_hasher(orders.len().min(FEW_GAMES) * USUAL_MOVES, <_>::default());
        WantedMoves { orders, moves, fewest_pieces: usize::MAX }
    }

    /// Adds some moves of a game, which it plays in turn from the position `before`.
    pub fn add(&mut self, game: AskedGame, mut before: State, words: &[MoveWord]) {
        let start = before.planes;
        for (&word, hashed) in words.iter().zip(HashedMove::along(&start, words)) {
            let new = WantedMove { hashed, first_game: AtomicU32::new(game) };
            let first_game = self.moves.entry(move_key(&before, word)).or_insert(new).first_game.get_mut();
            if self.orders[game as usize] < self.orders[*first_game as usize] {
                *first_game = game;
            }
            self.fewest_pieces = self.fewest_pieces.min(before.planes.occupied().count());
            before.play(word);
        }
    }

    /// Returns the index of the first of these moves that no earlier game is known to have played. The arguments are
    /// those of [`WantedMoves::add`].
    pub fn first_new(&self, game: AskedGame, mut before: State, words: &[MoveWord]) -> Option<usize> {
        words.iter().position(|&word| {
            let wanted = self.moves.get(&move_key(&before, word));
            before.play(word);
            wanted.is_some_and(|wanted| wanted.first_game.load(Relaxed) == game)
        })
    }

    /// Removes each move that some game of the corpus played before the asked games did.
    pub fn remove_known(&mut self, corpus: &Corpus) -> Result<()> {
        let morsels = corpus.morsels();
        let (mut unread, mut stage_len) = (&morsels[..], rayon::current_num_threads());
        while !unread.is_empty() {
            let date_of = |wanted: &WantedMove| self.orders[wanted.first_game.load(Relaxed) as usize].date;
            let Some(latest) = self.moves.values().map(date_of).max() else { break };
            let filter = self.filter();
            let (stage, later) = unread.split_at(stage_len.min(unread.len()));
            stage.par_iter().with_max_len(1).try_for_each(|&morsel| {
                check_cancelled()?;
                self.mark_known(&corpus.morsel(morsel)?, &filter, latest)
            })?;
            self.moves.retain(|_, wanted| *wanted.first_game.get_mut() != KNOWN);
            (unread, stage_len) = (later, stage_len * STAGE_GROWTH);
        }
        Ok(())
    }

    fn filter(&self) -> Prefilter {
        let moves: Vec<HashedMove> = self.moves.values().map(|wanted| wanted.hashed).collect();
        Prefilter::new(&moves, self.fewest_pieces)
    }

    /// Marks the moves that a game of this morsel played first. No game after the date `latest` can have done so.
    fn mark_known(&self, morsel: &Morsel, filter: &Prefilter, latest: Date) -> Result<()> {
        let (morsel_moves, date) = (morsel.moves(Sidecars::NONE)?, dates(morsel)?);
        let mut games = Bits::ones(morsel.len());
        games.retain(|index| date(index) <= latest);
        // Times and rounds are slow to read, so they are read only for the games whose dates decide nothing.
        let mut on_same_day: Vec<(usize, &WantedMove)> = Vec::new();
        let (mut reader, mut found) = (morsel_moves.reader(&games), Vec::new());
        while let Some((index, GameMoves { start, words, .. })) = reader.next()? {
            filter.find(start, words, &mut found);
            if found.is_empty() {
                continue;
            }
            let game_moves = morsel_moves.get(index)?;
            for (&ply, before) in found.iter().zip(game_moves.states_at(found.iter().copied())) {
                let Some(wanted) = self.moves.get(&move_key(&before, words[ply])) else {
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

    /// Returns the order of the first asked game that plays a move, or `None` if the move is known to be older.
    fn first_order(&self, wanted: &WantedMove) -> Option<&PlayOrder> {
        let game = wanted.first_game.load(Relaxed);
        (game != KNOWN).then(|| &self.orders[game as usize])
    }
}
