//! Some columns of the rows of `games` or `plies` that pass a filter, a morsel at a time.

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::SchemaRef;

use super::ply_batches::PlyBatches;
use super::{PlyFilter, Scan, Selection};
use crate::Result;
use crate::columns::{Batches, Column, TableKind};
use crate::corpus::Corpus;
use crate::language::Expr;

#[derive(Clone)]
pub struct TableScan {
    /// Selects the games.
    pub scan: Scan,
    plies: Arc<PlyFilter>,
    kind: TableKind,
    columns: Arc<[Column]>,
    schema: SchemaRef,
}

impl TableScan {
    /// For `games`, `filter` has one value for a game.
    pub fn new(corpus: &Corpus, kind: TableKind, columns: Vec<Column>, filter: Expr) -> TableScan {
        let (scan, plies) = PlyFilter::split(corpus, filter);
        TableScan {
            scan,
            plies: Arc::new(plies),
            kind,
            schema: Column::schema(&columns),
            columns: columns.into(),
        }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// All that is decided by replay, of games and of plies.
    pub fn replayed(&self) -> Expr {
        Expr::and([self.scan.plan().of_moves().clone(), self.plies.expr().clone()])
    }

    /// The rows of the selected games. Those past `limit` may be left out.
    pub fn batches(&self, selection: Selection, limit: Option<usize>) -> Result<Batches> {
        if !selection.games.any() {
            return Ok(Box::new(std::iter::empty()));
        }
        match self.kind {
            TableKind::Games => {
                Ok(Box::new(std::iter::once(self.games(&selection, limit.unwrap_or(usize::MAX)))))
            }
            TableKind::Plies => {
                let stretches = self.plies.stretches(&selection)?;
                Ok(Box::new(PlyBatches::new(
                    selection.morsel,
                    stretches,
                    self.columns.clone(),
                    self.schema(),
                )?))
            }
        }
    }

    fn games(&self, Selection { morsel, games, .. }: &Selection, limit: usize) -> Result<RecordBatch> {
        let rows = limit.min(games.count());
        let mut arrays = Vec::new();
        // A count asks for no column.
        if !self.columns.is_empty() {
            let indices: Vec<usize> = games.iter().take(rows).collect();
            for column in self.columns.iter().filter_map(|column| column.of_game()) {
                arrays.push(morsel.array(column, &indices)?);
            }
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema(), arrays, &options)?)
    }
}
