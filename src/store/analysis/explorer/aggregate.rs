//! Finds the move that each game made in a position, and aggregates those games in parallel.
//!
//! A segment answers from its position index if that lists the board, and by replay otherwise. Either way, each game
//! gives one [`Visit`]: its index in its morsel, and its move. Games that end in the position are left out. The move
//! list, the top games and the trend share this code, and each supplies an [`Aggregator`].

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Sidecars, State};
use plyscan_engine::language::Expr;
use rayon::prelude::*;

use super::visits::{Arrival, PositionSeeker};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, ListedPosition, Morsel, MorselId, Segment, Visit};
use crate::scan::{Scan, Selection};

/// An aggregation over the games that continue from a position.
pub trait Aggregator: Sync {
    type Sum: Default + Send;

    /// Aggregates the visits of one morsel. There is at least one, and visits with the same move are mostly adjacent.
    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum>;

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum);

    /// Returns the sum of a whole segment if its index has it precomputed. This is called only if there is no filter.
    fn precomputed(&self, _: &Segment, _: &[MorselId], _: &ListedPosition) -> Result<Option<Self::Sum>> {
        Ok(None)
    }
}

/// Aggregates the games that pass the filter and continue from the position `state`.
pub fn aggregate<A: Aggregator>(
    corpus: &Corpus,
    state: &State,
    filter: Expr,
    aggregator: &A,
) -> Result<A::Sum> {
    let aggregation = Aggregation {
        corpus,
        state,
        aggregator,
        is_filtered: filter != Expr::Constant(true),
        passing: Scan::new(corpus, filter.clone()),
        seeker: PositionSeeker::new(corpus, state, filter),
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
    seeker: PositionSeeker<'a>,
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
        let visits = index.visits([position].into_iter())?;
        self.sum(morsels.par_iter().map(|&morsel| {
            let morsel = self.corpus.morsel(morsel)?;
            let visits = &visits[morsel.index_in_segment()];
            if !self.is_filtered {
                return self.sum_visits(&morsel, visits.clone());
            }
            let visiting = Bits::with_ones(morsel.len(), visits.iter().map(|visit| visit.index.into()));
            let Selection { morsel, games, .. } = self.passing.select_among(visiting, morsel)?;
            self.sum_visits(
                &morsel,
                visits.iter().copied().filter(|visit| games.get(visit.index.into())).collect(),
            )
        }))
    }

    fn sum_by_replay(&self, morsel: MorselId) -> Result<A::Sum> {
        let (morsel, arrivals) = self.seeker.arrivals(morsel)?;
        if arrivals.is_empty() {
            return Ok(A::Sum::default());
        }
        let (morsel_moves, mut visits) = (morsel.moves(Sidecars::NONE)?, Vec::new());
        for Arrival { index, ply } in arrivals {
            visits.push(Visit { index: index as u16, word: morsel_moves.get(index)?.move_to(ply + 1) });
        }
        self.sum_visits(&morsel, visits)
    }

    fn sum_visits(&self, morsel: &Morsel, mut visits: Vec<Visit>) -> Result<A::Sum> {
        visits.retain(|visit| visit.word != MoveWord::NONE);
        if visits.is_empty() { Ok(A::Sum::default()) } else { self.aggregator.sum_visits(morsel, &visits) }
    }

    fn sum(&self, parts: impl ParallelIterator<Item = Result<A::Sum>>) -> Result<A::Sum> {
        parts.try_reduce(A::Sum::default, |mut all, more| {
            self.aggregator.merge(&mut all, more);
            Ok(all)
        })
    }
}
