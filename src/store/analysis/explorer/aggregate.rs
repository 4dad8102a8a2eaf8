//! This module finds the move that each game made in a position, and aggregates those games in parallel.
//!
//! A segment answers from its position index if that lists the board, and by replay otherwise. Either way, each game
//! gives one [`Visit`]: its index in its morsel, and its move. Games that end in the position are left out. The move
//! list, the top games and the trend share this code, and each supplies an [`Aggregator`].

use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Sidecars, State};
use plyscan_engine::language::Expr;
use rayon::prelude::*;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, ListedPosition, Morsel, MorselId, Segment, Visit};
use crate::scan::{PlyMatcher, Scan, ScanOptions, Selection};

/// An aggregation over the games that continue from a position.
pub trait Aggregator: Sync {
    type Sum: Default + Send;

    /// Aggregates the visits of one morsel. There is at least one, and visits with the same move are adjacent.
    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum>;

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum);

    /// Returns the sum of a whole segment if its index has it precomputed. This is called only if there is no filter.
    fn precomputed(&self, _: &Segment, _: &[MorselId], _: &ListedPosition) -> Result<Option<Self::Sum>> {
        Ok(None)
    }
}

/// Two aggregations share one pass over the games.
impl<A: Aggregator, B: Aggregator> Aggregator for (A, B) {
    type Sum = (A::Sum, B::Sum);

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        Ok((self.0.sum_visits(morsel, visits)?, self.1.sum_visits(morsel, visits)?))
    }

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum) {
        self.0.merge(&mut all.0, more.0);
        self.1.merge(&mut all.1, more.1);
    }
}

/// Returns the index in its morsel of each visit's game.
pub fn indices_of(visits: &[Visit]) -> Vec<u16> {
    visits.iter().map(|visit| visit.index).collect()
}

/// Returns each run of visits with the same move, as that move and the offsets of the run.
pub fn by_move_played(visits: &[Visit]) -> impl Iterator<Item = (MoveWord, Range<usize>)> {
    let mut end = 0;
    visits.chunk_by(|a, b| a.word == b.word).map(move |run| {
        end += run.len();
        (run[0].word, end - run.len()..end)
    })
}

fn has_move(visit: Visit) -> bool {
    visit.word != MoveWord::NONE
}

/// Does what `Vec::retain` does, but without a branch, which a filter on games would make unpredictable.
fn retain(visits: &mut Vec<Visit>, keeps: impl Fn(Visit) -> bool) {
    let mut kept = 0;
    for offset in 0..visits.len() {
        let visit = visits[offset];
        visits[kept] = visit;
        kept += usize::from(keeps(visit));
    }
    visits.truncate(kept);
}

/// Aggregates the games that pass the filter and continue from the position `state`.
pub fn aggregate<A: Aggregator>(
    corpus: &Corpus,
    state: &State,
    filter: Expr,
    aggregator: &A,
) -> Result<A::Sum> {
    let here = Expr::position(state);
    let aggregation = Aggregation {
        corpus,
        state,
        aggregator,
        is_filtered: filter != Expr::Constant(true),
        passing: Scan::new(corpus, filter.clone()),
        board_matcher: PlyMatcher::new(std::slice::from_ref(&here), ScanOptions::default()),
        reaching: Scan::new(corpus, Expr::and([filter, here.ever()])),
    };
    let morsels = aggregation.passing.morsels();
    aggregation.sum(
        morsels.par_chunk_by(|a, b| a.segment == b.segment).map(|morsels| aggregation.sum_segment(morsels)),
    )
}

/// The state that the threads share during one aggregation.
struct Aggregation<'a, A> {
    corpus: &'a Corpus,
    state: &'a State,
    aggregator: &'a A,
    is_filtered: bool,
    /// The games that pass the filter.
    passing: Scan,
    /// The games that pass the filter and have the board.
    reaching: Scan,
    board_matcher: PlyMatcher,
}

impl<A: Aggregator> Aggregation<'_, A> {
    /// Aggregates one segment, given its morsels.
    fn sum_segment(&self, morsels: &[MorselId]) -> Result<A::Sum> {
        check_cancelled()?;
        let segment = self.corpus.segment(morsels[0].segment as usize)?;
        let index = segment.position_index();
        let with_board = index.with_board(&self.state.planes)?;
        if with_board.is_empty() {
            return self.sum(morsels.par_iter().map(|&morsel| self.sum_by_replay(morsel)));
        }
        let Some(position) = with_board.iter().find(|listed| listed.state().repeats(self.state)) else {
            return Ok(A::Sum::default());
        };
        if !self.is_filtered
            && let Some(sum) = self.aggregator.precomputed(&segment, morsels, position)?
        {
            return Ok(sum);
        }
        let (mut by_morsel, mut tasks) = (index.visits([position].into_iter())?, Vec::new());
        for &morsel in morsels {
            let morsel = self.corpus.morsel(morsel)?;
            tasks.push((std::mem::take(&mut by_morsel[morsel.index_in_segment()]), morsel));
        }
        self.sum(tasks.into_par_iter().map(|(mut visits, morsel)| {
            if !self.is_filtered {
                retain(&mut visits, has_move);
                return self.sum_visits(&morsel, &visits);
            }
            // If most games have the position, testing the others too costs less than picking those out.
            let visiting = if 4 * visits.len() > 3 * morsel.len() {
                Bits::ones(morsel.len())
            } else {
                Bits::with_ones(morsel.len(), visits.iter().map(|visit| visit.index.into()))
            };
            let Selection { morsel, games, .. } = self.passing.select_among(visiting, morsel)?;
            retain(&mut visits, |visit| has_move(visit) & games.get(visit.index.into()));
            self.sum_visits(&morsel, &visits)
        }))
    }

    /// Aggregates a morsel of a segment whose index does not list the board. It first matches the board, and then
    /// compares the castling and en passant rights only at the plies that matched.
    fn sum_by_replay(&self, morsel: MorselId) -> Result<A::Sum> {
        let Selection { morsel, games, .. } = self.reaching.select(morsel)?;
        if !games.any() {
            return Ok(A::Sum::default());
        }
        let mut with_board = Vec::new();
        self.board_matcher.trace_morsel(&morsel, &games, |index, _, trace| {
            with_board.extend(trace.runs().flatten().map(|ply| (index, ply)));
        })?;
        let (morsel_moves, mut visits) = (morsel.moves(Sidecars::NONE)?, Vec::new());
        for of_game in with_board.chunk_by(|a, b| a.0 == b.0) {
            let index = of_game[0].0;
            let (game_moves, plies) = (morsel_moves.get(index)?, of_game.iter().map(|&(_, ply)| ply));
            let mut states = plies.clone().zip(game_moves.states_at(plies));
            if let Some((ply, _)) = states.find(|(_, state)| state.repeats(self.state)) {
                visits.push(Visit { index: index as u16, word: game_moves.move_to(ply + 1) });
            }
        }
        retain(&mut visits, has_move);
        visits.sort_unstable_by_key(|visit| visit.word.0);
        self.sum_visits(&morsel, &visits)
    }

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<A::Sum> {
        if visits.is_empty() { Ok(A::Sum::default()) } else { self.aggregator.sum_visits(morsel, visits) }
    }

    fn sum(&self, parts: impl ParallelIterator<Item = Result<A::Sum>>) -> Result<A::Sum> {
        parts.try_reduce(A::Sum::default, |mut all, more| {
            self.aggregator.merge(&mut all, more);
            Ok(all)
        })
    }
}
