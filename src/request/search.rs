//! This module defines [`SearchRequest`], and lists, counts and explains its matches.
//!
//! This is the only file in which the options of a search become a scan and a listing. A front end that has found the
//! games in another way, in a cache or on a cluster, still has them listed here.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use plyscan_engine::language::Expr;
use plyscan_store::output::counted;
use plyscan_store::scan::Scan;

use crate::{Corpus, Matches, Order, Query, Result};

/// A search, with all that `plyscan search` can be asked. Start from [`Default`], which lists every game, and set the
/// fields that you need; or [deserialise](crate::read_request) it.
///
/// ```
/// # let sample = std::fs::read_to_string("data/sample.pgn").unwrap();
/// # let (_folder, corpus) = plyscan_store::testing::compile_text(&sample, &Default::default());
/// let json = r#"{"query": "checkmate", "sort": "-white_elo", "limit": 3}"#;
/// let request: plyscan::SearchRequest = serde_json::from_str(json)?;
/// assert!(request.count(&corpus)? > 3);
/// assert_eq!(request.run(&corpus)?.next().unwrap()?.num_rows(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchRequest {
    /// The query that the games match.
    #[serde(deserialize_with = "plyscan_store::deserialize::query")]
    pub query: Query,
    /// Search the variations too, as with `AnyLine` around the query.
    pub variations: bool,
    /// The order of the rows. By default it is that of the games' ids.
    pub sort: Order,
    /// The [columns](Matches::with_columns) to list instead of the usual ones.
    pub columns: Option<Vec<String>>,
    /// List [each ply](Matches::at_every_ply) that matches, and not only a game's first.
    pub every_ply: bool,
    /// List each position once.
    pub distinct: bool,
    /// List so many rows, drawn at random.
    pub sample: Option<usize>,
    /// This seeds the random draw of `sample`. The same seed draws the same rows from one corpus.
    pub seed: u64,
    /// List at most so many rows.
    pub limit: Option<usize>,
    /// The [bytes of memory](Matches::memory_limit) past which a sort spills to disk.
    pub memory_limit: Option<usize>,
}

impl SearchRequest {
    /// Returns the rows of the search. They are found as they are read.
    pub fn run(&self, corpus: &Corpus) -> Result<Matches> {
        self.list(Matches::new(self.scan(corpus), &self.whole_query()))
    }

    /// Counts the games that match, whatever the request says about its rows.
    pub fn count(&self, corpus: &Corpus) -> Result<u64> {
        Ok(self.scan(corpus).count()?.matched)
    }

    /// Runs the search, and returns a row for each of its stages. The columns are the `stage`, the number of `games`
    /// that pass it, the `test` that it applies, and the `expression` that it decides.
    pub fn explain(&self, corpus: &Corpus) -> Result<RecordBatch> {
        let scan = self.scan(corpus);
        let (metrics, plan) = (scan.count()?, scan.plan());
        let stages = plan.stages();
        let replay = stages.kernel.map(|kernel| {
            format!(
                "{} in {}: {kernel}",
                counted(metrics.positions, "position"),
                counted(metrics.replayed, "game")
            )
        });
        let decided = |expr: &Expr| (*expr != Expr::Constant(true)).then(|| expr.to_string());
        let games = [corpus.games(), metrics.after_headers, metrics.after_index, metrics.matched];
        let expressions = [None, decided(plan.header_expr()), None, decided(plan.move_expr())];
        let columns: [(&str, ArrayRef); 4] = [
            ("stage", Arc::new(StringArray::from(vec!["corpus", "1 headers", "2 skip index", "3 replay"]))),
            ("games", Arc::new(Int64Array::from_iter_values(games.map(|games| games as i64)))),
            ("test", Arc::new(StringArray::from_iter([None, stages.headers, stages.skip_index, replay]))),
            ("expression", Arc::new(StringArray::from_iter(expressions))),
        ];
        Ok(RecordBatch::try_from_iter(columns)?)
    }

    /// Returns the query, within `AnyLine` if the variations are to be searched.
    pub(crate) fn whole_query(&self) -> Query {
        if self.variations { self.query.clone().in_any_line() } else { self.query.clone() }
    }

    /// Returns the scan that finds the games.
    pub(crate) fn scan(&self, corpus: &Corpus) -> Scan {
        Scan::new(corpus, self.whole_query().to_game_expr())
    }

    /// Chooses, orders and limits the rows and the columns of `matches`, which has the games of this search.
    pub(crate) fn list(&self, matches: Matches) -> Result<Matches> {
        self.sort.check(matches.corpus())?;
        let mut matches = matches.ordered_by(self.sort.clone()).memory_limit(self.memory_limit);
        if self.every_ply {
            matches = matches.at_every_ply();
        }
        if self.distinct {
            matches = matches.distinct();
        }
        if let Some(rows) = self.sample {
            matches = matches.sample(rows, self.seed);
        }
        if let Some(names) = &self.columns {
            matches = matches.with_columns(names)?;
        }
        Ok(matches.limit(self.limit.unwrap_or(usize::MAX)))
    }
}
