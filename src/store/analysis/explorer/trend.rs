//! This module counts the moves from a position, with their results, for each year or month.
//!
//! The result shows how the popularity and the score of each move have changed over time.

#![warn(missing_docs)]

use arrow::array::RecordBatch;
use foldhash::HashMap;
use plyscan_engine::chess::{Date, HeaderField, Keyword, MoveWord, Outcome, State};
use plyscan_engine::language::Expr;

use super::aggregate::{Aggregator, aggregate};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::{Corpus, Morsel, MoveTotals, Visit};

/// The length of the periods into which [`Corpus::trend`] groups games.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text(r#"[Date "2020.03.01"] 1. e4 *"#, &Default::default());
/// let trend = corpus.trend("", &Default::default(), plyscan::Interval::Month)?;
/// assert_eq!(trend.num_rows(), 1);
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Interval {
    /// A period is a calendar year.
    #[default]
    Year,
    /// A period is a calendar month.
    Month,
}

impl Interval {
    /// Truncates a date to its year or month. Returns `None` if the date is not known that precisely.
    fn truncate(self, date: Date) -> Option<Date> {
        date.year()?;
        match self {
            Interval::Year => Some(Date(date.0 & !(Date::MONTH_BITS | Date::DAY_BITS))),
            Interval::Month => date.month().map(|_| Date(date.0 & !Date::DAY_BITS)),
        }
    }
}

/// The totals of the games that made one move in one year or month. Their ratings are not counted.
pub struct TrendPoint {
    pub period: Date,
    pub word: MoveWord,
    pub totals: MoveTotals,
}

/// Returns the totals of each move in each period, in chronological order. A game is left out if its date is too
/// incomplete to give its period.
pub fn trend(corpus: &Corpus, state: &State, filter: Expr, interval: Interval) -> Result<Vec<TrendPoint>> {
    let sums = aggregate(corpus, state, filter, &interval)?;
    let mut points: Vec<TrendPoint> =
        sums.into_iter().map(|((period, word), totals)| TrendPoint { period, word, totals }).collect();
    points.sort_unstable_by_key(|point| (point.period, -point.totals.games(), point.word.0));
    Ok(points)
}

/// Builds a row for each point of the trend of the position `state`.
pub(super) fn table(points: &[TrendPoint], state: &State) -> Result<RecordBatch> {
    let mut table = TableBuilder::new(points);
    table.text("period", |point| point.period.known_parts());
    table.text("san", |point| Some(state.san(point.word)));
    table.count("games", |point| point.totals.games());
    table.count("white_wins", |point| point.totals.count(Outcome::WhiteWins));
    table.count("draws", |point| point.totals.count(Outcome::Draw));
    table.count("black_wins", |point| point.totals.count(Outcome::BlackWins));
    table.finish()
}

impl Aggregator for Interval {
    type Sum = HashMap<(Date, MoveWord), MoveTotals>;

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        let (outcomes, dates) = (morsel.values(HeaderField::Outcome)?, morsel.values(HeaderField::Date)?);
        let mut sums = Self::Sum::default();
        for visit in visits {
            let index = visit.index.into();
            let Some(period) = dates(index).and_then(|date| self.truncate(Date(date as u32))) else {
                continue;
            };
            let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
            *sums.entry((period, visit.word)).or_default() +=
                MoveTotals::from_game(outcome.unwrap_or_default(), Default::default(), true);
        }
        Ok(sums)
    }

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum) {
        for (key, totals) in more {
            *all.entry(key).or_default() += totals;
        }
    }
}
