//! This module counts the moves from many positions at once, as a level of the tree needs.
//!
//! The figures are those that [`branches`] gives for each position alone. The position index answers
//! where it has them ready, or lists the games that a wide filter then thins out. One pass over the games answers all the other positions together.

use std::sync::Arc;

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Sidecars, State};
use plyscan_engine::language::Expr;
use rayon::prelude::*;

use super::in_variations::count_in_variations;
use super::position_finder::PositionFinder;
use super::replies::{branches, most_frequent_first, passing_replies, stored_replies};
use super::totals::ResultTotals;
use crate::Result;
use crate::corpus::{Corpus, MorselId};
use crate::scan::{FoundGames, Plan, Scan, ScanOptions, Selection};

/// For at most this many positions, the skip index rules games out faster than a replay does.
const FEW_POSITIONS: usize = 64;
/// If at least one game in this many passes a filter, the index's lists of games are quicker to read than a replay.
const WIDE_FILTER: u64 = 8;

/// The moves that games made from one position, with their totals.
#[derive(Default)]
pub struct PositionMoves {
    /// The most frequent move comes first.
    pub moves: Vec<(MoveWord, ResultTotals)>,
    /// Whether another line could reach the position. It is false only if no more than one game reaches it, once.
    pub may_recur: bool,
}

/// The partial sums for one level of the tree. Positions are identified by their indices in the level.
#[derive(Default)]
struct LevelSums {
    moves: HashMap<(u32, MoveWord), ResultTotals>,
    /// An index is listed each time that a game stands in its position, but at most twice for a morsel.
    arrivals: Vec<u32>,
}

impl LevelSums {
    fn merged(mut self, mut other: LevelSums) -> LevelSums {
        if other.moves.len() > self.moves.len() {
            std::mem::swap(&mut self, &mut other);
        }
        for (key, record) in other.moves {
            *self.moves.entry(key).or_default() += record;
        }
        self.arrivals.append(&mut other.arrivals);
        self
    }
}

/// Counts the moves from sets of positions, over the games that pass a filter.
pub struct MoveCounter<'a> {
    corpus: &'a Corpus,
    filter: Expr,
    /// The games that pass the filter, cached between levels. It is `None` before first use, or if there is no filter.
    passing: Option<Arc<FoundGames>>,
    has_variations: bool,
}

impl<'a> MoveCounter<'a> {
    pub fn new(corpus: &'a Corpus, filter: Expr) -> MoveCounter<'a> {
        MoveCounter { corpus, filter, passing: None, has_variations: false }
    }

    /// Makes the counter take the moves of variations too, or not.
    #[must_use]
    pub fn with_variations(self, has_variations: bool) -> MoveCounter<'a> {
        MoveCounter { has_variations, ..self }
    }

    /// Returns the moves from each of these positions, which must all differ.
    pub fn count(&mut self, states: &[State]) -> Result<Vec<PositionMoves>> {
        let mut counted = self.count_on_main_lines(states)?;
        if !self.has_variations {
            return Ok(counted);
        }
        let scan = match &self.passing {
            Some(passing) => passing.clone().scan(self.corpus),
            None => Scan::new(self.corpus, self.filter.clone()),
        };
        let finder = PositionFinder::new(states);
        let of_morsel = |selection| {
            Ok(LevelSums { moves: count_in_variations(selection, &finder)?, arrivals: Vec::new() })
        };
        for ((index, word), record) in scan.fold(of_morsel, LevelSums::merged)?.moves {
            let moves = &mut counted[index as usize].moves;
            match moves.iter_mut().find(|(known, _)| *known == word) {
                Some((_, known)) => *known += record,
                None => moves.push((word, record)),
            }
        }
        for position in &mut counted {
            most_frequent_first(&mut position.moves);
            position.may_recur = true;
        }
        Ok(counted)
    }

    fn count_on_main_lines(&mut self, states: &[State]) -> Result<Vec<PositionMoves>> {
        if let [state] = states {
            return Ok(vec![PositionMoves {
                moves: branches(self.corpus, state, self.filter.clone())?,
                may_recur: true,
            }]);
        }
        if self.passing.is_none() && self.filter != Expr::Constant(true) {
            self.passing = Some(Arc::new(FoundGames::collect(&Scan::new(self.corpus, self.filter.clone()))?));
        }
        let (finder, morsels) = (PositionFinder::new(states), self.corpus.morsels());
        let is_wide = |passing: &&FoundGames| WIDE_FILTER * passing.count() as u64 >= self.corpus.games();
        let wide_filter = self.passing.as_deref().filter(|_| states.len() <= FEW_POSITIONS).filter(is_wide);
        let sums = morsels
            .par_chunk_by(|a, b| a.segment == b.segment)
            .map(|morsels| self.count_in_segment(morsels, states, &finder, wide_filter))
            .try_reduce(LevelSums::default, |all, more| Ok(all.merged(more)))?;

        let mut counted: Vec<PositionMoves> = states.iter().map(|_| PositionMoves::default()).collect();
        let mut has_arrival = Bits::zeros(states.len());
        for index in sums.arrivals {
            counted[index as usize].may_recur = has_arrival.get(index as usize);
            has_arrival.set(index as usize, true);
        }
        for ((index, word), record) in sums.moves {
            counted[index as usize].moves.reserve_exact(1);
            counted[index as usize].moves.push((word, record));
        }
        counted.iter_mut().for_each(|position| most_frequent_first(&mut position.moves));
        Ok(counted)
    }

    /// Counts the moves in one segment. `morsels` must be all the morsels of that segment. `wide_filter` has the games
    /// that pass, if they are so many that the lists of the index should be read.
    fn count_in_segment(
        &self,
        morsels: &[MorselId],
        states: &[State],
        finder: &PositionFinder,
        wide_filter: Option<&FoundGames>,
    ) -> Result<LevelSums> {
        let segment = self.corpus.segment(morsels[0].segment as usize)?;
        let (mut sums, mut unanswered, mut are_all_rare) =
            (LevelSums::default(), Bits::zeros(states.len()), true);
        for (index, state) in states.iter().enumerate() {
            let with_board = segment.position_index().with_board(&state.planes)?;
            let stored = match with_board.iter().find(|listed| listed.state().repeats(state)) {
                Some(listed) if self.passing.is_none() => {
                    stored_replies(self.corpus, &segment, morsels, listed)?
                }
                Some(listed) if let Some(passing) = wide_filter => {
                    Some(passing_replies(self.corpus, &segment, morsels, listed, passing)?)
                }
                None if !with_board.is_empty() => continue,
                _ => None,
            };
            match stored {
                Some(replies) => {
                    sums.moves.extend(
                        replies.into_iter().map(|(word, record)| ((index as u32, MoveWord(word)), record)),
                    );
                    sums.arrivals.extend([index as u32; 2]);
                }
                None => {
                    unanswered.set(index, true);
                    are_all_rare &= with_board.is_empty();
                }
            }
        }
        if !unanswered.any() {
            return Ok(sums);
        }
        let mut plan = Plan::new(Expr::Constant(true), ScanOptions::default());
        if are_all_rare && unanswered.count() <= FEW_POSITIONS {
            let any_position = Expr::or(unanswered.iter().map(|index| Expr::position(&states[index])));
            plan = plan.where_possible(&any_position, ScanOptions::default());
        }
        let mut scan = Scan::with_plan(self.corpus, plan);
        if let Some(passing) = &self.passing {
            scan.add_filter(passing.clone());
        }
        let replayed =
            morsels.par_iter().map(|&morsel| count_by_replay(&scan.select(morsel)?, finder, &unanswered));
        Ok(replayed.try_reduce(LevelSums::default, |all, more| Ok(all.merged(more)))?.merged(sums))
    }
}

/// Replays the selected games, and counts their moves from the positions whose indices are set in `wanted`.
fn count_by_replay(
    Selection { morsel, games, .. }: &Selection,
    finder: &PositionFinder,
    wanted: &Bits,
) -> Result<LevelSums> {
    let mut sums = LevelSums::default();
    if !games.any() {
        return Ok(sums);
    }
    let (morsel_moves, record_of) = (morsel.moves(Sidecars::NONE)?, ResultTotals::reader(morsel)?);
    let mut arrivals: HashMap<u32, u8> = HashMap::default();
    let mut reached = Vec::new();
    for game in games.iter() {
        let game_moves = morsel_moves.get(game)?;
        reached.clear();
        finder.for_each_position(&game_moves, |ply, index| {
            if !wanted.get(index as usize) {
                return;
            }
            let count = arrivals.entry(index).or_default();
            *count = (*count + 1).min(2);
            // A game counts once, with the first move that it made there.
            if !reached.contains(&index) {
                reached.push(index);
                if let Some(&word) = game_moves.words.get(ply) {
                    *sums.moves.entry((index, word)).or_default() += record_of(game);
                }
            }
        });
    }
    sums.arrivals =
        arrivals.into_iter().flat_map(|(index, count)| std::iter::repeat_n(index, count.into())).collect();
    Ok(sums)
}
