//! This module counts the moves that the games of a line have made from the positions in which novelties were played.
//!
//! The explorer counts only a game's first move from a position. But a player often repeats a position once and then
//! deviates, so here a game counts for each different move that it made there.

use std::cmp::Reverse;

use foldhash::HashMap;
use plyscan_engine::chess::{GameMoves, HeaderField, Keyword, MoveWord, Outcome, Sidecars, State};
use rayon::prelude::*;

use super::key::{PositionKey, position_key};
use super::prefilter::{BoardHash, Prefilter};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::MoveTotals;
use crate::scan::{Scan, Selection};

/// A move, and the index of the position from which it was made.
type PlayedMove = (u32, MoveWord);
/// The number of games with each move, by the index of their [`Outcome`].
type Outcomes = HashMap<PlayedMove, [u64; 4]>;

/// The moves that some games have made from a set of positions.
pub struct MoveCounts {
    indices: HashMap<PositionKey, u32>,
    /// The moves from each position, the most frequent first.
    moves: Vec<Vec<(MoveWord, [u64; 4])>>,
}

impl MoveCounts {
    /// Counts the moves that the games of a scan have made from these positions, in one pass.
    pub fn read<'a>(scan: &Scan, states: impl Iterator<Item = &'a State>) -> Result<MoveCounts> {
        let (mut indices, mut hashes) = (HashMap::default(), Vec::new());
        let (mut fewest_pieces, mut most_pieces) = (usize::MAX, 0);
        for state in states {
            indices.entry(position_key(state)).or_insert_with(|| {
                hashes.push(BoardHash::new(state));
                hashes.len() as u32 - 1
            });
            let pieces = state.planes.occupied().count();
            (fewest_pieces, most_pieces) = (fewest_pieces.min(pieces), most_pieces.max(pieces));
        }
        let mut moves = vec![Vec::new(); hashes.len()];
        if !hashes.is_empty() {
            let filter = Prefilter::new(&hashes, fewest_pieces..=most_pieces);
            let outcomes = scan.fold(|selection| count_in_morsel(&selection, &filter, &indices), merged)?;
            outcomes
                .into_iter()
                .for_each(|((index, word), counts)| moves[index as usize].push((word, counts)));
        }
        moves.par_iter_mut().for_each(|from_position| {
            from_position
                .sort_unstable_by_key(|(word, counts)| (Reverse(counts.iter().sum::<u64>()), word.0));
        });
        Ok(MoveCounts { indices, moves })
    }

    /// Returns the moves from a position with their results, the most frequent first.
    pub fn moves_from(&self, state: &State) -> impl Iterator<Item = (MoveWord, MoveTotals)> {
        let moves = self.indices.get(&position_key(state)).map(|&index| &self.moves[index as usize]);
        moves.into_iter().flatten().map(|&(word, counts)| (word, MoveTotals::from_outcomes(counts)))
    }
}

fn count_in_morsel(
    Selection { morsel, games, .. }: &Selection,
    filter: &Prefilter,
    indices: &HashMap<PositionKey, u32>,
) -> Result<Outcomes> {
    check_cancelled()?;
    let mut outcomes = Outcomes::default();
    if !games.any() {
        return Ok(outcomes);
    }
    let (morsel_moves, outcome_of) = (morsel.moves(Sidecars::NONE)?, morsel.values(HeaderField::Outcome)?);
    let (mut reader, mut found, mut played) =
        (morsel_moves.reader(games), Vec::new(), Vec::<PlayedMove>::new());
    while let Some((game, moves @ GameMoves { start, words, .. })) = reader.next()? {
        filter.find(start, words, &mut found);
        for (&ply, state) in found.iter().zip(moves.states_at(found.iter().copied())) {
            if let (Some(&index), Some(&word)) = (indices.get(&position_key(&state)), words.get(ply)) {
                played.push((index, word));
            }
        }
        played.sort_unstable_by_key(|&(index, word)| (index, word.0));
        played.dedup();
        for played_move in played.drain(..) {
            let outcome = outcome_of(game).and_then(|outcome| Outcome::from_index(outcome as usize));
            outcomes.entry(played_move).or_default()[outcome.unwrap_or_default().index()] += 1;
        }
    }
    Ok(outcomes)
}

fn merged(mut larger: Outcomes, mut smaller: Outcomes) -> Outcomes {
    if smaller.len() > larger.len() {
        std::mem::swap(&mut larger, &mut smaller);
    }
    for (played_move, more) in smaller {
        larger.entry(played_move).or_default().iter_mut().zip(more).for_each(|(count, more)| *count += more);
    }
    larger
}
