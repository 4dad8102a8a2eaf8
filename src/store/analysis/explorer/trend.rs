//! This module counts the moves from a position, with their results, for each year or month.
//!
//! The result shows how the popularity and the score of each move have changed over time.

#![warn(missing_docs)]

use arrow::array::RecordBatch;
use foldhash::HashMap;
use plyscan_engine::chess::{Date, HeaderField, MoveWord, Outcome, State};
use plyscan_engine::language::Expr;

use super::aggregate::{Aggregator, aggregate, by_move_played, indices_of};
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

/// A bound on the packed dates of a corpus. It bounds the table of periods even if a header is damaged.
const LAST_DATE: u32 = (10_000 << Date::YEAR_SHIFT) - 1;

impl Interval {
    /// Returns the number of low bits of a packed date that do not tell its period.
    fn shift(self) -> u32 {
        match self {
            Interval::Year => Date::YEAR_SHIFT,
            Interval::Month => Date::MONTH_BITS.trailing_zeros(),
        }
    }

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
    let mut points: Vec<TrendPoint> = sums
        .into_iter()
        .map(|((period, word), totals)| TrendPoint {
            period,
            word,
            totals: MoveTotals::from_outcomes(totals),
        })
        .collect();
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
    /// The number of games with each [`Outcome`], for each period and move.
    type Sum = HashMap<(Date, MoveWord), [u64; 4]>;

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        let indices = indices_of(visits);
        let outcomes = morsel.values_at(HeaderField::Outcome, &indices, 0)?;
        let dates = morsel.values_at(HeaderField::Date, &indices, 0)?;
        let periods: Vec<u32> =
            dates.iter().map(|&date| (date as u32).min(LAST_DATE) >> self.shift()).collect();
        // A table for the periods of the morsel is faster than a hash map. Its first row takes the games without a date.
        let before_first = periods.iter().fold(u32::MAX, |least, period| least.min(period.wrapping_sub(1)));
        let row_of = |period: u32| period.saturating_sub(before_first) as usize;
        let mut counts = vec![[0u32; 4]; periods.iter().max().map_or(0, |&last| row_of(last) + 1)];

        let mut sums = Self::Sum::default();
        for (word, offsets) in by_move_played(visits) {
            let mut used_periods = Vec::new();
            for (&period, &outcome) in periods[offsets.clone()].iter().zip(&outcomes[offsets]) {
                let row = &mut counts[row_of(period)];
                if row.iter().sum::<u32>() == 0 {
                    used_periods.push(period);
                }
                row[outcome as usize % 4] += 1;
            }
            for period in used_periods {
                let row = std::mem::take(&mut counts[row_of(period)]);
                if let Some(period) = self.truncate(Date(period << self.shift())) {
                    add(sums.entry((period, word)).or_default(), row.map(u64::from));
                }
            }
        }
        Ok(sums)
    }

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum) {
        for (key, counts) in more {
            add(all.entry(key).or_default(), counts);
        }
    }
}

fn add(sums: &mut [u64; 4], counts: [u64; 4]) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
