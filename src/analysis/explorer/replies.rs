//! The moves from one position: ready totals where the index has them, and else by replay.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::tree::ExploredLine;
use super::visits::{Arrival, Seeker, TrackRecord};
use crate::Result;
use crate::chess::{MoveWord, Sidecars, State};
use crate::corpus::{Corpus, ListedPosition, MORSEL_GAMES, Morsel, MorselId, Segment, Visit};
use crate::kernel::Bits;
use crate::language::Expr;
use crate::scan::{Scan, Selection};

/// By move word.
type ReplyRecords = BTreeMap<u16, TrackRecord>;

/// The most frequent first.
pub fn branches(corpus: &Corpus, state: &State, filter: Expr) -> Result<Vec<ExploredLine>> {
    let explorer = Explorer {
        corpus,
        state,
        is_filtered: filter != Expr::Constant(true),
        passing: Scan::of_games(corpus, filter.clone()),
        seeker: Seeker::new(corpus, state, filter),
    };
    let morsels = explorer.passing.morsels();
    let mut by_move =
        sum(morsels.par_chunk_by(|a, b| a.segment == b.segment).map(|morsels| explorer.of_segment(morsels)))?;
    by_move.remove(&MoveWord::NONE.0);
    let branch = |(word, record)| ExploredLine { line: vec![MoveWord(word)], record, opening: None };
    let mut branches: Vec<ExploredLine> = by_move.into_iter().map(branch).collect();
    branches.sort_by_key(|branch| -branch.record.totals.games());
    Ok(branches)
}

struct Explorer<'a> {
    corpus: &'a Corpus,
    state: &'a State,
    is_filtered: bool,
    /// The games that pass the filter.
    passing: Scan,
    seeker: Seeker<'a>,
}

impl Explorer<'_> {
    /// For all the morsels of one segment.
    fn of_segment(&self, morsels: &[MorselId]) -> Result<ReplyRecords> {
        let segment = self.corpus.segment(morsels[0].segment as usize)?;
        let index = segment.position_index();
        let with_board = index.with_board(&self.state.planes)?;
        if with_board.is_empty() {
            return sum(morsels.par_iter().map(|&morsel| self.by_replay(morsel)));
        }
        let Some(position) = with_board.iter().find(|listed| listed.state().repeats(self.state)) else {
            return Ok(ReplyRecords::new());
        };
        if !self.is_filtered {
            return self.ready(&segment, morsels, position);
        }
        let visits = index.visits([position].into_iter())?;
        sum(morsels.par_iter().map(|&morsel| {
            let morsel = self.corpus.morsel(morsel)?;
            let visits = &visits[morsel.place()];
            let visiting = Bits::with_ones(morsel.len(), visits.iter().map(|visit| visit.index.into()));
            let Selection { morsel, games, .. } = self.passing.select_among(visiting, morsel)?;
            totals(&morsel, visits.iter().copied().filter(|visit| games.get(visit.index.into())).collect())
        }))
    }

    fn ready(
        &self,
        segment: &Segment,
        morsels: &[MorselId],
        position: &ListedPosition,
    ) -> Result<ReplyRecords> {
        let (index, mut by_move) = (segment.position_index(), ReplyRecords::new());
        for reply in index.replies(position)?.iter().filter(|reply| reply.word != MoveWord::NONE) {
            let record = by_move.entry(reply.word.0).or_default();
            if let Some(highlights) = reply.highlights {
                let top_game = segment.id(highlights.top_game().unwrap_or(0) as usize);
                *record +=
                    TrackRecord { totals: reply.totals, highlights: highlights.with_top_game(top_game.0) };
                continue;
            }
            let mut games = Vec::new();
            index.for_each_game(reply, |game| games.push(game))?;
            for game in games {
                let morsel = self.corpus.morsel(morsels[game / MORSEL_GAMES])?;
                *record += TrackRecord::reader(&morsel)?(game % MORSEL_GAMES);
            }
        }
        Ok(by_move)
    }

    fn by_replay(&self, morsel: MorselId) -> Result<ReplyRecords> {
        let (morsel, arrivals) = self.seeker.arrivals(morsel)?;
        if arrivals.is_empty() {
            return Ok(ReplyRecords::new());
        }
        let (scores, mut visits) = (morsel.scores(Sidecars::NONE)?, Vec::new());
        for Arrival { index, ply } in arrivals {
            visits.push(Visit { index: index as u16, word: scores.get(index)?.move_to(ply + 1) });
        }
        totals(&morsel, visits)
    }
}

fn totals(morsel: &Morsel, visits: Vec<Visit>) -> Result<ReplyRecords> {
    let mut by_move = ReplyRecords::new();
    if visits.is_empty() {
        return Ok(by_move);
    }
    let of_game = TrackRecord::reader(morsel)?;
    for of_move in visits.chunk_by(|a, b| a.word == b.word) {
        let record = by_move.entry(of_move[0].word.0).or_default();
        of_move.iter().for_each(|visit| *record += of_game(visit.index.into()));
    }
    Ok(by_move)
}

fn sum(parts: impl ParallelIterator<Item = Result<ReplyRecords>>) -> Result<ReplyRecords> {
    parts.try_reduce(ReplyRecords::new, |mut all, more| {
        for (word, record) in more {
            *all.entry(word).or_default() += record;
        }
        Ok(all)
    })
}
