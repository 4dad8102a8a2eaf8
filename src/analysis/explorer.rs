//! What is played in a position, and how it scores.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};
use rayon::prelude::*;
use shakmaty::{ByColor, CastlingMode, Color};

use crate::Result;
use crate::chess::{HeaderField, Keyword, MoveWord, Outcome, Score, Sidecars, State};
use crate::corpus::{Corpus, Morsel, MorselId, MoveTotals, Visit};
use crate::kernel::Bits;
use crate::language::Expr;
use crate::scan::{Scan, ScanOptions, Selection, Tracer};

/// By move word.
type TotalsByMove = BTreeMap<u16, MoveTotals>;

/// A row for each move that follows this position, however it arose, in the games that pass `filter`.
/// Positions are the same as in the rule of repetition. A game counts once, with the first move that
/// it made from there.
pub fn explore(corpus: &Corpus, state: &State, filter: Expr) -> Result<RecordBatch> {
    let explorer = Explorer::new(corpus, state, filter);
    let morsels = explorer.passing.morsels();
    let mut by_move =
        sum(morsels.par_chunk_by(|a, b| a.segment == b.segment).map(|morsels| explorer.of_segment(morsels)))?;
    by_move.remove(&MoveWord::NONE.0);

    let mut rows: Vec<(MoveWord, MoveTotals)> =
        by_move.into_iter().map(|(word, totals)| (MoveWord(word), totals)).collect();
    rows.sort_by_key(|(_, totals)| -totals.games());
    let count = |count: &dyn Fn(&MoveTotals) -> i64| -> ArrayRef {
        Arc::new(rows.iter().map(|(_, totals)| count(totals)).collect::<Int64Array>())
    };
    let castling_mode = CastlingMode::from_chess960(state.needs_chess960());
    let columns: [(&str, ArrayRef); 8] = [
        ("san", Arc::new(StringArray::from_iter_values(rows.iter().map(|&(word, _)| state.san(word))))),
        (
            "uci",
            Arc::new(
                rows.iter().map(|(word, _)| Some(word.parts()?.uci(castling_mode))).collect::<StringArray>(),
            ),
        ),
        ("games", count(&MoveTotals::games)),
        ("white_wins", count(&|totals| totals.of(Outcome::WhiteWins))),
        ("draws", count(&|totals| totals.of(Outcome::Draw))),
        ("black_wins", count(&|totals| totals.of(Outcome::BlackWins))),
        (
            "white_score",
            Arc::new(rows.iter().map(|(_, totals)| totals.white_score()).collect::<Float64Array>()),
        ),
        ("mean_elo", Arc::new(rows.iter().map(|(_, totals)| totals.mean_rating()).collect::<Int32Array>())),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}

struct Explorer<'a> {
    corpus: &'a Corpus,
    state: &'a State,
    is_filtered: bool,
    /// The games that pass the filter; and those of them that have the board, with the plies at which they do.
    passing: Scan,
    reaching: Scan,
    tracer: Tracer,
}

impl<'a> Explorer<'a> {
    fn new(corpus: &'a Corpus, state: &'a State, filter: Expr) -> Explorer<'a> {
        let here = Expr::position(state);
        Explorer {
            corpus,
            state,
            is_filtered: filter != Expr::Constant(true),
            passing: Scan::of_games(corpus, filter.clone()),
            tracer: Tracer::new(std::slice::from_ref(&here), ScanOptions::default()),
            reaching: Scan::of_games(corpus, Expr::and([filter, here.ever()])),
        }
    }

    /// For all the morsels of one segment.
    fn of_segment(&self, morsels: &[MorselId]) -> Result<TotalsByMove> {
        let segment = self.corpus.segment(morsels[0].segment as usize)?;
        let index = segment.position_index();
        let with_board = index.with_board(&self.state.planes)?;
        if with_board.is_empty() {
            return sum(morsels.par_iter().map(|&morsel| self.by_replay(morsel)));
        }
        let Some(position) = with_board.iter().find(|listed| listed.state().repeats(self.state)) else {
            return Ok(TotalsByMove::new());
        };
        if !self.is_filtered {
            return Ok(index.replies(position)?.iter().map(|reply| (reply.word.0, reply.totals)).collect());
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

    fn by_replay(&self, morsel: MorselId) -> Result<TotalsByMove> {
        let Selection { morsel, games, .. } = self.reaching.select(morsel)?;
        if !games.any() {
            return Ok(TotalsByMove::new());
        }
        let mut reached = Vec::new();
        self.tracer.trace_morsel(&morsel, &games, |index, _, trace| {
            reached.extend(trace.runs().flatten().map(|ply| (index, ply)));
        })?;
        let (scores, mut visits) = (morsel.scores(Sidecars::NONE)?, Vec::new());
        for of_game in reached.chunk_by(|a, b| a.0 == b.0) {
            let index = of_game[0].0;
            let score = scores.get(index)?;
            let ply = first_with_rights(score, self.state, of_game.iter().map(|&(_, ply)| ply));
            visits.extend(
                ply.and_then(|ply| score.words.get(ply)).map(|&word| Visit { index: index as u16, word }),
            );
        }
        totals(&morsel, visits)
    }
}

fn totals(morsel: &Morsel, visits: Vec<Visit>) -> Result<TotalsByMove> {
    let mut by_move = TotalsByMove::new();
    if visits.is_empty() {
        return Ok(by_move);
    }
    let outcomes = morsel.values(HeaderField::Outcome)?;
    let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
    let ratings = ByColor { white: white?, black: black? };
    for of_move in visits.chunk_by(|a, b| a.word == b.word) {
        let totals = by_move.entry(of_move[0].word.0).or_default();
        for index in of_move.iter().map(|visit| usize::from(visit.index)) {
            let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
            let ratings = ratings.as_ref().map(|rating| rating(index).map(|rating| rating as i32));
            *totals += MoveTotals::of_game(outcome.unwrap_or_default(), ratings);
        }
    }
    Ok(by_move)
}

fn sum(parts: impl ParallelIterator<Item = Result<TotalsByMove>>) -> Result<TotalsByMove> {
    parts.try_reduce(TotalsByMove::new, |mut all, more| {
        for (word, totals) in more {
            *all.entry(word).or_default() += totals;
        }
        Ok(all)
    })
}

/// The first of these rising plies, which all have the board of `state`, that has its rights too.
fn first_with_rights(
    score: Score<'_>,
    state: &State,
    mut plies: impl Iterator<Item = usize>,
) -> Option<usize> {
    let (mut reached, mut played) = (*score.start, 0);
    plies.find(|&ply| {
        score.words[played..ply].iter().for_each(|&word| reached.play(word));
        played = ply;
        reached.repeats(state)
    })
}

#[cfg(test)]
mod tests {
    use arrow::array::AsArray;
    use arrow::datatypes::Int64Type;

    use super::*;
    use crate::Query;
    use crate::testing::{compile_games, narrow_games, rng, without_indexes};

    #[test]
    fn the_index_gives_what_replay_does() {
        let games = narrow_games(&mut rng(3), 400);
        let (_folder, corpus) = compile_games(&games);
        let (_other_folder, unindexed) = without_indexes(&corpus);
        corpus.verify().unwrap();
        let (segment, mut listed) = (corpus.segment(0).unwrap(), 0);
        for state in games.iter().step_by(20).flat_map(|game| game.score().plies()).map(|ply| ply.state) {
            listed += segment.position_index().with_board(&state.planes).unwrap().len();
            for filter in ["1 = 1", "result(W) or Ever(in_check or capture_made)"] {
                let rows =
                    |corpus| explore(corpus, &state, Query::parse(filter).unwrap().of_games()).unwrap();
                assert_eq!(rows(&corpus), rows(&unindexed), "{} where {filter}", state.fen());
            }
            let goes_on = |game: &&crate::chess::Game| {
                game.score()
                    .plies()
                    .position(|ply| ply.state.repeats(&state))
                    .is_some_and(|ply| ply < game.words.len())
            };
            let rows = explore(&corpus, &state, Expr::Constant(true)).unwrap();
            let counted: i64 = rows["games"].as_primitive::<Int64Type>().values().iter().sum();
            assert_eq!(counted as usize, games.iter().filter(goes_on).count());
        }
        assert!(listed > 200, "{listed}");
    }
}
