//! This module lists the games whose novelties are asked for, and says when each was played.
//!
//! A game that repeats all the moves of an earlier one has no novelty, and is the first to have no position. The search
//! would have to follow such a copy to its end to learn that, so the copies are set aside before it begins.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Date, GameId, GameMoves, HeaderField, PlayOrder, Sidecars, State};
use rayon::prelude::*;

use super::key::position_key;
use crate::Result;
use crate::corpus::Morsel;
use crate::scan::{Scan, Selection};

/// The index of a game among those that are asked about.
pub type AskedIndex = u32;

/// A game whose novelty is asked for.
#[derive(Clone, Copy)]
pub struct AskedGame {
    pub index_in_morsel: usize,
    pub index: AskedIndex,
    /// The ply from which the novelty is sought.
    pub first_ply: usize,
}

/// A morsel with those of its games whose novelties are asked for.
pub type AskedInMorsel = (Morsel, Vec<AskedGame>);

/// What the search needs to know about all the asked games while it reads the corpus.
#[derive(Default)]
pub struct AskedGames {
    orders: Vec<PlayOrder>,
    /// The games of a morsel that are copies of an earlier asked game, by the id of the morsel's first game.
    copies: HashMap<GameId, Bits>,
}

/// The asked games of one morsel, with the copies. Each list has one entry for each game.
struct Candidates {
    morsel: Morsel,
    indices: Vec<usize>,
    first_plies: Vec<usize>,
    /// A hash of each game's start and moves.
    hashes: Vec<u64>,
    orders: Vec<PlayOrder>,
}

impl Candidates {
    fn read(Selection { morsel, games, .. }: Selection, after: Option<&State>) -> Result<Candidates> {
        let (mut indices, mut first_plies, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        if games.any() {
            let morsel_moves = morsel.moves(Sidecars::NONE)?;
            let mut reader = morsel_moves.reader(&games);
            while let Some((index, moves)) = reader.next()? {
                if let Some(first_ply) = after.map_or(Some(0), |state| first_ply_with(&moves, state)) {
                    indices.push(index);
                    first_plies.push(first_ply);
                    hashes.push(hash_of_moves(&moves));
                }
            }
        }
        Ok(Candidates { orders: play_orders(&morsel, &indices)?, morsel, indices, first_plies, hashes })
    }
}

impl AskedGames {
    /// Reads the games of a scan, and also returns them by morsel, without the copies. If `after` is given, a game is asked
    /// about from the ply at which it first has that position, and is left out if it never has it.
    pub fn read(scan: &Scan, after: Option<&State>) -> Result<(AskedGames, Vec<AskedInMorsel>)> {
        let read = |morsel| Candidates::read(scan.select(morsel)?, after);
        let mut all = scan.morsels().into_par_iter().map(read).collect::<Result<Vec<_>>>()?;
        all.retain(|candidates| !candidates.indices.is_empty());
        let is_copy = find_copies(&all);

        let (mut asked, mut by_morsel, mut candidate) = (AskedGames::default(), Vec::new(), 0);
        for Candidates { morsel, indices, first_plies, orders, .. } in all {
            let (mut games, mut copies) = (Vec::new(), Bits::zeros(morsel.len()));
            for ((index_in_morsel, first_ply), order) in indices.into_iter().zip(first_plies).zip(orders) {
                if is_copy.get(candidate) {
                    copies.set(index_in_morsel, true);
                } else {
                    games.push(AskedGame {
                        index_in_morsel,
                        index: asked.orders.len() as AskedIndex,
                        first_ply,
                    });
                    asked.orders.push(order);
                }
                candidate += 1;
            }
            asked.copies.insert(morsel.id(0), copies);
            by_morsel.push((morsel, games));
        }
        Ok((asked, by_morsel))
    }

    pub fn order(&self, game: AskedIndex) -> &PlayOrder {
        &self.orders[game as usize]
    }

    pub fn latest_date(&self) -> Date {
        self.orders.iter().map(|order| order.date).max().unwrap_or_default()
    }

    /// Returns the games of a morsel, apart from those that are known to be copies.
    pub fn without_copies(&self, morsel: &Morsel) -> Bits {
        let mut games = Bits::ones(morsel.len());
        if let Some(copies) = self.copies.get(&morsel.id(0)) {
            games.remove(copies);
        }
        games
    }
}

/// Returns a bit for each candidate of all morsels, which is set if an earlier candidate has the same start and moves.
fn find_copies(all: &[Candidates]) -> Bits {
    let orders: Vec<&PlayOrder> = all.iter().flat_map(|candidates| &candidates.orders).collect();
    let hashes = all.iter().flat_map(|candidates| candidates.hashes.iter().copied());
    let mut by_hash: Vec<(u64, usize)> = hashes.zip(0..).collect();
    by_hash.par_sort_unstable_by_key(|&(hash, _)| hash);
    let mut is_copy = Bits::ones(orders.len());
    for equal in by_hash.chunk_by(|a, b| a.0 == b.0) {
        let earliest =
            equal.iter().map(|&(_, candidate)| candidate).min_by_key(|&candidate| orders[candidate]);
        earliest.into_iter().for_each(|candidate| is_copy.set(candidate, false));
    }
    is_copy
}

fn hash_of_moves(moves: &GameMoves<'_>) -> u64 {
    let words: &[u16] = bytemuck::cast_slice(moves.words);
    FixedState::default().hash_one((position_key(moves.start), words))
}

/// Returns the first ply at which a game has a position.
fn first_ply_with(moves: &GameMoves<'_>, state: &State) -> Option<usize> {
    moves.states_at(0..moves.positions()).position(|reached| reached.repeats(state))
}

/// Returns a function that gives the date of a game from its index in the morsel. A game without one comes last.
pub fn dates(morsel: &Morsel) -> Result<impl Fn(usize) -> Date> {
    let values = morsel.values(HeaderField::Date)?;
    Ok(move |index| Date(values(index).map_or(u32::MAX, |date| date as u32)))
}

/// Returns the order of play of these games, in which those without a date come last. The indices must be ascending.
pub fn play_orders(morsel: &Morsel, indices: &[usize]) -> Result<Vec<PlayOrder>> {
    let (date, mut orders) = (dates(morsel)?, morsel.play_orders(indices)?);
    orders.iter_mut().zip(indices).for_each(|(order, &index)| order.date = date(index));
    Ok(orders)
}
