//! This module gives DataFusion the least and greatest game id, date and corpus of each morsel (a run of consecutive
//! games).
//!
//! DataFusion's pruning uses these bounds to rule out morsels that cannot pass a filter. They come from the manifest,
//! so no game is read.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Int64Array, StringArray};
use datafusion::common::pruning::PruningStatistics;
use datafusion::common::{Column, ScalarValue};
use plyscan_engine::chess::{Date, GameId, Keyword};
use plyscan_store::columns::{GameColumn, HeaderColumn};
use plyscan_store::corpus::{Corpus, MorselId};

pub struct MorselBounds<'a> {
    pub corpus: &'a Corpus,
    pub morsels: &'a [MorselId],
}

#[derive(Clone, Copy)]
enum Bound {
    Least,
    Greatest,
}

impl Bound {
    fn pick<T>(self, (least, greatest): (T, T)) -> T {
        match self {
            Bound::Least => least,
            Bound::Greatest => greatest,
        }
    }
}

impl MorselBounds<'_> {
    /// Whether the manifest has bounds for this column.
    pub fn knows(column: GameColumn) -> bool {
        matches!(
            column,
            GameColumn::Id | GameColumn::Corpus | GameColumn::Header(HeaderColumn::Date | HeaderColumn::Year)
        )
    }

    /// Returns one bound of the column for each morsel, with NULL where it is unknown. Returns `None` for a column
    /// without bounds.
    fn values(&self, column: &Column, bound: Bound) -> Option<ArrayRef> {
        let column = GameColumn::from_name(&column.name).filter(|&column| MorselBounds::knows(column))?;
        if column == GameColumn::Corpus {
            return Some(names_of_corpora(self.corpus, self.morsels));
        }
        let GameColumn::Header(column) = column else {
            let ids =
                self.morsels.iter().map(|&morsel| bound.pick(self.corpus.ids_of(morsel).into_inner()) as i64);
            return Some(Arc::new(Int64Array::from_iter_values(ids)));
        };
        let day = |&morsel: &MorselId| {
            let date = Date(bound.pick(self.corpus.entry_of(morsel).facts?.dates?.into()));
            Some(bound.pick(date.days()?).0.into())
        };
        Some(column.array(self.morsels.iter().map(day)))
    }
}

/// Returns the value that the column `corpus` has in each morsel.
pub fn names_of_corpora(corpus: &Corpus, morsels: &[MorselId]) -> ArrayRef {
    let name = |&morsel: &MorselId| corpus.origin_of(GameId(corpus.entry_of(morsel).first_game)).0;
    Arc::new(StringArray::from_iter_values(morsels.iter().map(name)))
}

impl PruningStatistics for MorselBounds<'_> {
    fn min_values(&self, column: &Column) -> Option<ArrayRef> {
        self.values(column, Bound::Least)
    }

    fn max_values(&self, column: &Column) -> Option<ArrayRef> {
        self.values(column, Bound::Greatest)
    }

    fn num_containers(&self) -> usize {
        self.morsels.len()
    }

    fn null_counts(&self, _: &Column) -> Option<ArrayRef> {
        None
    }

    fn row_counts(&self) -> Option<ArrayRef> {
        None
    }

    fn contained(&self, _: &Column, _: &HashSet<ScalarValue>) -> Option<BooleanArray> {
        None
    }
}
