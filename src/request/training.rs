//! This module defines [`TrainingRequest`], which gives the rows from which Python makes the arrays for training a model.

use plyscan_store::columns::{Column, TableKind, TrainingColumn};
use plyscan_store::scan::ResultSet;

use super::export::sql_result;
use super::{RequestError, Sampling};
use crate::{Corpus, Result, Session};

const LONGEST_HISTORY: u8 = 16;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainingRequest {
    /// A condition on the position before the move.
    #[serde(rename = "where")]
    filter: Option<String>,
    /// The number of positions whose pieces are given.
    history: i64,
    /// Further columns of `moves`.
    columns: Vec<String>,
    sampling: Sampling,
    /// The part of the split whose rows are wanted.
    part: Option<String>,
}

impl TrainingRequest {
    /// Returns the planes, the counters, the index of the move and the mask of legal moves, and then the further columns.
    pub fn rows(&self, corpus: &Corpus, session: &Session) -> Result<ResultSet> {
        let history =
            u8::try_from(self.history).ok().filter(|history| (1..=LONGEST_HISTORY).contains(history));
        let planes =
            TrainingColumn::Planes { history: history.ok_or(RequestError::History(LONGEST_HISTORY))? };
        let arrays = [planes, TrainingColumn::Counters, TrainingColumn::MoveIndex, TrainingColumn::LegalMask];
        let mut columns = arrays.map(Column::Training).to_vec();
        for name in &self.columns {
            columns.push(corpus.column(TableKind::Moves, name)?);
        }
        let mut samples = self.sampling.samples(corpus)?.into_iter();
        let sample = samples.find(|sample| sample.part_name() == self.part.as_deref());
        let sample = sample.ok_or(RequestError::NoSuchPart)?;
        Ok(sql_result(session.table(TableKind::Moves, self.filter.as_deref(), &columns, sample)?, corpus))
    }
}
