//! Presents `games` and `plies` to DataFusion as tables.
//!
//! A [`CorpusTable`] tells DataFusion which filters its scan applies exactly and which it only narrows, and plans a
//! [`ScanExec`] with them.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::Session;
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_plan::ExecutionPlan;
use plyscan_store::columns::{Column, TableKind};

use super::provider::{PlannedTable, Provider};
use super::scan_exec::{ScanExec, ScanRequest};
use super::source::TableSource;
use crate::pushdown;
use crate::pushdown::{Pushed, narrowing};

#[derive(Debug)]
pub struct CorpusTable {
    pub source: TableSource,
    schema: SchemaRef,
}

impl CorpusTable {
    pub fn provider(source: TableSource) -> Arc<Provider<CorpusTable>> {
        Arc::new(Provider(CorpusTable { schema: Column::schema(&source.kind.columns()), source }))
    }
}

impl PlannedTable for CorpusTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn applies(&self, filter: &SqlExpr) -> bool {
        !matches!(pushdown::classify(filter, self.source.kind), Pushed::Not)
    }

    fn narrows(&self, filter: &SqlExpr) -> bool {
        self.source.kind == TableKind::Plies
            && narrowing::implied(filter, &self.source.catalog.corpus).is_some()
    }

    fn plan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[SqlExpr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let projection = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let request =
            ScanRequest { source: self.source.clone(), projection, filters: filters.to_vec(), limit };
        Ok(Arc::new(ScanExec::new(request, state)?))
    }
}
