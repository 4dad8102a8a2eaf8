//! What is played in a position, and how it scores.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};
use shakmaty::{CastlingMode, Color};

use crate::Result;
use crate::chess::{HeaderField, Keyword, MoveWord, Outcome, Score, Sidecars, State};
use crate::corpus::Corpus;
use crate::language::{BoardTest, Expr, Fact};
use crate::scan::{Scan, ScanOptions, Selection, Tracer};

#[derive(Clone, Copy, Default)]
struct MoveTotals {
    /// By the index of the [`Outcome`].
    outcomes: [i64; 4],
    ratings: i64,
    rating_sum: i64,
}

impl MoveTotals {
    fn games(&self) -> i64 {
        self.outcomes.iter().sum()
    }

    fn of(&self, outcome: Outcome) -> i64 {
        self.outcomes[outcome.index()]
    }

    /// White's share of the points in finished games, in percent to one decimal.
    fn white_score(&self) -> Option<f64> {
        let finished = self.games() - self.of(Outcome::Unknown);
        let halves = 2 * self.of(Outcome::WhiteWins) + self.of(Outcome::Draw);
        (finished > 0).then(|| (500.0 * halves as f64 / finished as f64).round() / 10.0)
    }

    fn add(&mut self, other: MoveTotals) {
        for (sum, more) in self.outcomes.iter_mut().zip(other.outcomes) {
            *sum += more;
        }
        self.ratings += other.ratings;
        self.rating_sum += other.rating_sum;
    }
}

/// By move word.
type TotalsByMove = BTreeMap<u16, MoveTotals>;

/// A row for each move that follows this position, however it arose, in the games that pass `filter`.
/// Positions are the same as in the rule of repetition. A game counts once, with the first move that
/// it made from there.
pub fn explore(corpus: &Corpus, state: &State, filter: Expr) -> Result<RecordBatch> {
    let board = Expr::Board(BoardTest::Pattern { planes: state.planes, exact: true });
    let here = Expr::and([board, Expr::Fact(Fact::ToMove(state.turn))]);
    let tracer = Tracer::new(std::slice::from_ref(&here), ScanOptions::default());
    let merged = |mut all: TotalsByMove, more: TotalsByMove| {
        for (word, totals) in more {
            all.entry(word).or_default().add(totals);
        }
        all
    };
    let scan = Scan::of_games(corpus, Expr::and([filter, here.ever()]));
    let by_move = scan.fold(|selection| totals_of(&selection, &tracer, state), merged)?;

    let mut rows: Vec<(MoveWord, MoveTotals)> =
        by_move.into_iter().map(|(word, totals)| (MoveWord(word), totals)).collect();
    rows.sort_by_key(|(_, totals)| -totals.games());
    let count = |count: &dyn Fn(&MoveTotals) -> i64| -> ArrayRef {
        Arc::new(rows.iter().map(|(_, totals)| count(totals)).collect::<Int64Array>())
    };
    let mean_rating = |totals: &MoveTotals| {
        (totals.ratings > 0).then(|| (totals.rating_sum as f64 / totals.ratings as f64).round() as i32)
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
        ("mean_elo", Arc::new(rows.iter().map(|(_, totals)| mean_rating(totals)).collect::<Int32Array>())),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn totals_of(
    Selection { morsel, games, .. }: &Selection,
    tracer: &Tracer,
    state: &State,
) -> Result<TotalsByMove> {
    let mut reached = Vec::new();
    tracer.trace_morsel(morsel, games, |index, _, trace| {
        reached.extend(trace.runs().flatten().map(|ply| (index, ply)));
    })?;
    let (scores, outcome) = (morsel.scores(Sidecars::NONE)?, morsel.values(HeaderField::Outcome)?);
    let ratings = [
        morsel.values(HeaderField::Rating(Color::White))?,
        morsel.values(HeaderField::Rating(Color::Black))?,
    ];
    let mut by_move = TotalsByMove::new();
    for of_game in reached.chunk_by(|a, b| a.0 == b.0) {
        let index = of_game[0].0;
        let score = scores.get(index)?;
        let ply = first_with_rights(score, state, of_game.iter().map(|&(_, ply)| ply));
        let Some(word) = ply.and_then(|ply| score.words.get(ply)) else { continue };
        let totals = by_move.entry(word.0).or_default();
        totals.outcomes[outcome(index).unwrap_or(0) as usize] += 1;
        for rating in ratings.iter().filter_map(|rating| rating(index)) {
            totals.ratings += 1;
            totals.rating_sum += rating;
        }
    }
    Ok(by_move)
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
