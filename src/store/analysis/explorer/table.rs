//! This module turns the explorer's [`Tree`] into Arrow batches, with one row for each line.
//!
//! A deep tree is much smaller than its rows, so the rows are built one batch at a time.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use plyscan_engine::chess::{MoveText, Outcome};
use shakmaty::CastlingMode;

use super::tree::{ExploredLine, LineNames, Tree};
use crate::Result;
use crate::columns::{BATCH_ROWS, Batches, TableBuilder};

/// The rows of a tree. They are built only as they are read, and can be read more than once.
#[derive(Clone)]
pub struct ExplorerRows {
    pub(super) tree: Arc<Tree>,
    /// If there are names, the rows have the column `opening`.
    pub(super) names: Option<LineNames>,
    /// Whether the rows have the columns `line`, `depth` and `transposes_to`.
    pub(super) has_lines: bool,
    pub(super) castling_mode: CastlingMode,
}

impl ExplorerRows {
    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(batch(&[], self)?.schema())
    }

    pub fn batches(&self) -> Batches {
        let (rows, mut lines) = (self.clone(), self.tree.clone().into_lines(self.names.clone()));
        Box::new(std::iter::from_fn(move || {
            let lines: Vec<ExploredLine> = lines.by_ref().take(BATCH_ROWS).collect();
            (!lines.is_empty()).then(|| batch(&lines, &rows))
        }))
    }
}

fn batch(lines: &[ExploredLine], rows: &ExplorerRows) -> Result<RecordBatch> {
    let mut table = TableBuilder::new(lines);
    if rows.has_lines {
        table.text("line", |line| Some(&line.text));
        table.integer("depth", |line| Some(line.words.len() as i32));
    }
    table.text("san", |line| Some(line.before.san(*line.words.last()?)));
    table.text("uci", |line| {
        Some(MoveText::uci_of_word(*line.words.last()?, rows.castling_mode)?.to_string())
    });
    table.count("games", |line| line.record.totals.games());
    table.count("white_wins", |line| line.record.totals.count(Outcome::WhiteWins));
    table.count("draws", |line| line.record.totals.count(Outcome::Draw));
    table.count("black_wins", |line| line.record.totals.count(Outcome::BlackWins));
    table.fraction("white_score", |line| line.record.totals.white_score());
    table.integer("mean_elo", |line| line.record.totals.mean_rating());
    table.integer("mover_elo", |line| line.record.totals.mean_rating_of(line.before.turn));
    table.integer("performance", |line| line.record.totals.performance(line.before.turn));
    table.text("last_played", |line| line.record.highlights.last_played.known_parts());
    table.count("top_game", |line| line.record.highlights.top_game().unwrap_or(0) as i64);
    if rows.names.is_some() {
        table.text("opening", |line| line.opening.as_ref());
    }
    if rows.has_lines {
        table.text("transposes_to", |line| line.transposes_to.as_ref());
    }
    table.finish()
}
