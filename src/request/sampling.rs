//! This module defines [`Sampling`], which splits the rows of an export or of a training set, and draws a few from each game.

use std::num::NonZeroUsize;
use std::sync::Arc;

use plyscan_store::scan::{RowSample, SplitBy, SplitPart};

use super::RequestError;
use crate::{Corpus, Result};

/// How rows are split and drawn. The default keeps them all together.
///
/// ```
/// let mut request = plyscan::ExportRequest::default();
/// request.sampling.split = vec![("train".to_owned(), 0.9), ("test".to_owned(), 0.1)];
/// request.sampling.by = plyscan::SplitBy::Player;
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sampling {
    /// The name of each part, and its share of the games. The shares add up to 1.
    pub split: Vec<(String, f64)>,
    /// Whether the split keeps each game, or each player, within one part.
    pub by: SplitBy,
    /// The most rows of one game, which are drawn at random.
    pub per_game: Option<NonZeroUsize>,
    /// The seed decides which part a game belongs to, and which of its rows are drawn.
    pub seed: u64,
}

impl Sampling {
    /// Returns the sample of each part, or the only sample if there is no split.
    pub(super) fn samples(&self, corpus: &Corpus) -> Result<Vec<RowSample>> {
        let sample = |part| RowSample { part, per_game: self.per_game, seed: self.seed };
        if self.split.is_empty() {
            return if self.by == SplitBy::Game {
                Ok(vec![sample(None)])
            } else {
                Err(RequestError::NoSplit.into())
            };
        }
        let parts = SplitPart::all(corpus, &self.split, self.by, self.seed)?;
        Ok(parts.into_iter().map(|part| sample(Some(Arc::new(part)))).collect())
    }
}
