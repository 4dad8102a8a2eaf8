//! This module lets the scan apply a SQL filter on header columns that the query language cannot express.
//!
//! DataFusion evaluates the predicate once for each candidate game, and a game stays only if the result is TRUE. A
//! predicate on ids or dates can also rule out whole morsels (runs of consecutive games) by their bounds in the
//! manifest.

use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, RecordBatchOptions};
use arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::Session;
use datafusion::common::{DFSchema, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::utils::{collect_columns, reassign_expr_columns};
use datafusion::physical_optimizer::pruning::PruningPredicateBuilder;
use plyscan_engine::bits::Bits;
use plyscan_store::columns::GameColumn;
use plyscan_store::corpus::{Corpus, Morsel, MorselId};
use plyscan_store::scan::GameFilter;

use super::header_column;
use super::morsel_bounds::MorselBounds;
use crate::errors::from_datafusion;

#[derive(Debug)]
pub struct SqlGameFilter {
    pub predicate: Arc<dyn PhysicalExpr>,
    columns: Vec<GameColumn>,
    schema: SchemaRef,
}

impl SqlGameFilter {
    /// Returns `None` if the predicate needs more than header columns.
    pub fn new(predicate: Arc<dyn PhysicalExpr>) -> Result<Option<SqlGameFilter>> {
        let columns: Option<Vec<_>> =
            collect_columns(&predicate).iter().map(|column| header_column(column.name())).collect();
        let Some(columns) = columns else { return Ok(None) };
        let schema = Arc::new(Schema::new(columns.iter().map(|column| column.field()).collect::<Vec<_>>()));
        Ok(Some(SqlGameFilter { predicate: reassign_expr_columns(predicate, &schema)?, columns, schema }))
    }

    /// Plans a logical filter that is known to read only header columns. Any other filter is an internal error.
    pub fn plan(filter: &SqlExpr, schema: &DFSchema, state: &dyn Session) -> Result<SqlGameFilter> {
        SqlGameFilter::new(state.create_physical_expr(filter.clone(), schema)?)?
            .ok_or_else(|| internal_datafusion_err!("the scan cannot apply {filter}"))
    }

    /// Whether the filter may have to read the games Parquet for one of its columns.
    pub fn reads_parquet(&self) -> bool {
        self.columns.iter().any(|column| column.needs_tags())
    }
}

impl GameFilter for SqlGameFilter {
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> crate::Result<()> {
        let indices: Vec<usize> = games.iter().collect();
        for portion in morsel.portions(&self.columns, &indices)? {
            let indices = &indices[portion];
            let arrays = self.columns.iter().map(|&column| morsel.array(column, indices));
            let arrays = arrays.collect::<crate::Result<_>>()?;
            let rows = RecordBatchOptions::new().with_row_count(Some(indices.len()));
            let batch = RecordBatch::try_new_with_options(self.schema.clone(), arrays, &rows)?;
            let passes = self.predicate.evaluate(&batch).and_then(|passes| passes.into_array(indices.len()));
            let passes = passes.map_err(from_datafusion)?;
            let mut passes = passes.as_boolean_opt().into_iter().flatten();
            for &index in indices {
                games.set(index, passes.next() == Some(Some(true)));
            }
        }
        Ok(())
    }

    fn retain_morsels(&self, corpus: &Corpus, morsels: &mut Vec<MorselId>) {
        if morsels.len() < 2 || !self.columns.iter().copied().any(MorselBounds::knows) {
            return;
        }
        let pruning = PruningPredicateBuilder::new()
            .with_file_schema(self.schema.clone())
            .try_build(self.predicate.clone());
        // If the bounds cannot be worked out, every morsel stays.
        if let Ok(may_pass) = pruning.and_then(|pruning| pruning.prune(&MorselBounds { corpus, morsels })) {
            let mut may_pass = may_pass.into_iter();
            morsels.retain(|_| may_pass.next() != Some(false));
        }
    }
}
