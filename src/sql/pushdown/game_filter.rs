//! This module lets the scan apply a SQL filter on header columns that the query language cannot express.
//!
//! DataFusion evaluates the predicate once for each candidate game, and a game stays only if the result is TRUE. A
//! predicate on ids, dates or the corpus can also rule out whole morsels (runs of consecutive games) by their bounds in the
//! manifest.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions};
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
use super::morsel_bounds::{MorselBounds, names_of_corpora};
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

    /// Returns for each row of the filter's columns whether the filter is TRUE.
    fn passes(&self, columns: Vec<ArrayRef>, rows: usize) -> crate::Result<Vec<bool>> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(self.schema.clone(), columns, &options)?;
        let answers = self
            .predicate
            .evaluate(&batch)
            .and_then(|answers| answers.into_array(rows))
            .map_err(from_datafusion)?;
        Ok(match answers.as_boolean_opt() {
            Some(answers) => answers.iter().map(|answer| answer == Some(true)).collect(),
            None => vec![false; rows],
        })
    }
}

impl GameFilter for SqlGameFilter {
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> crate::Result<()> {
        let indices: Vec<usize> = games.iter().collect();
        for portion in morsel.portions(&self.columns, &indices)? {
            let indices = &indices[portion];
            let arrays = self.columns.iter().map(|&column| morsel.array(column, indices));
            let arrays = arrays.collect::<crate::Result<_>>()?;
            for (&index, passes) in indices.iter().zip(self.passes(arrays, indices.len())?) {
                games.set(index, passes);
            }
        }
        Ok(())
    }

    fn retain_morsels(&self, corpus: &Corpus, morsels: &mut Vec<MorselId>) {
        if self.columns == [GameColumn::Corpus] {
            // If the filter fails, every morsel stays, and the error comes when its games are tested.
            if let Ok(passes) = self.passes(vec![names_of_corpora(corpus, morsels)], morsels.len()) {
                let mut passes = passes.into_iter();
                morsels.retain(|_| passes.next() == Some(true));
            }
            return;
        }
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
