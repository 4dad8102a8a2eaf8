//! What is played in a position, and how it scores.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};
use rayon::prelude::*;
use shakmaty::Color;

use crate::Result;
use crate::chess::{Keyword, MoveWord, Outcome, State};
use crate::corpus::{Corpus, Unit};
use crate::language::{BoardTest, Expr, Fact, Field};
use crate::scan::{Plan, ScanOptions, Tracer};

#[derive(Clone, Copy, Default)]
struct Tally {
    /// By the index of the [`Outcome`].
    outcomes: [i64; 4],
    ratings: i64,
    rating_sum: i64,
}

impl Tally {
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

    fn add(&mut self, other: Tally) {
        self.outcomes.iter_mut().zip(other.outcomes).for_each(|(sum, more)| *sum += more);
        self.ratings += other.ratings;
        self.rating_sum += other.rating_sum;
    }
}

/// By move word.
type Tallies = BTreeMap<u16, Tally>;

/// A row for each move that follows this board with this side to move, however it arose, in the
/// games that pass `filter`. A game counts once, with the first move that it made from there.
pub fn explore(corpus: &Corpus, state: &State, filter: Expr) -> Result<RecordBatch> {
    let board = Expr::Board(BoardTest::Pattern { board: state.planes.to_board(), exact: true });
    let here = Expr::and([board, Expr::Fact(Fact::ToMove(state.turn))]);
    let tracer = Tracer::new(std::slice::from_ref(&here), ScanOptions::default());
    let plan = Plan::new(Expr::and([filter, here.ever()]), ScanOptions::default());
    let units = corpus.units();
    let tallies = units.par_iter().map(|unit| tally_unit(unit, &plan, &tracer)).try_reduce(
        Tallies::new,
        |mut all, more| {
            more.into_iter().for_each(|(word, tally)| all.entry(word).or_default().add(tally));
            Ok(all)
        },
    )?;

    let mut rows: Vec<(MoveWord, Tally)> =
        tallies.into_iter().map(|(word, tally)| (MoveWord(word), tally)).collect();
    rows.sort_by_key(|(_, tally)| -tally.games());
    let count = |count: &dyn Fn(&Tally) -> i64| -> ArrayRef {
        Arc::new(rows.iter().map(|(_, tally)| count(tally)).collect::<Int64Array>())
    };
    let mean_rating = |tally: &Tally| {
        (tally.ratings > 0).then(|| (tally.rating_sum as f64 / tally.ratings as f64).round() as i32)
    };
    let columns: [(&str, ArrayRef); 8] = [
        ("san", Arc::new(StringArray::from_iter_values(rows.iter().map(|&(word, _)| state.san(word))))),
        ("uci", Arc::new(rows.iter().map(|(word, _)| Some(word.parts()?.uci())).collect::<StringArray>())),
        ("games", count(&Tally::games)),
        ("white_wins", count(&|tally| tally.of(Outcome::WhiteWins))),
        ("draws", count(&|tally| tally.of(Outcome::Draw))),
        ("black_wins", count(&|tally| tally.of(Outcome::BlackWins))),
        (
            "white_score",
            Arc::new(rows.iter().map(|(_, tally)| tally.white_score()).collect::<Float64Array>()),
        ),
        ("mean_elo", Arc::new(rows.iter().map(|(_, tally)| mean_rating(tally)).collect::<Int32Array>())),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn tally_unit(unit: &Unit, plan: &Plan, tracer: &Tracer) -> Result<Tallies> {
    let mut reached = Vec::new();
    tracer.trace_unit(unit, &plan.select(unit)?.0, |place, _, trace| {
        reached.extend(trace.first().map(|ply| (place, ply)))
    })?;
    let (scores, outcome) = (unit.scores(false)?, unit.values(Field::Outcome)?);
    let ratings = [unit.values(Field::Rating(Color::White))?, unit.values(Field::Rating(Color::Black))?];
    let mut tallies = Tallies::new();
    for (place, ply) in reached {
        let Some(word) = scores.get(place)?.words.get(ply) else { continue };
        let tally = tallies.entry(word.0).or_default();
        tally.outcomes[outcome(place).unwrap_or(0) as usize] += 1;
        for rating in ratings.iter().filter_map(|rating| rating(place)) {
            tally.ratings += 1;
            tally.rating_sum += rating;
        }
    }
    Ok(tallies)
}
