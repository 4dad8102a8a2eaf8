//! This module presents `games`, `plies`, `moves` and `nodes` to DataFusion as tables.
//!
//! A [`CorpusTable`] tells DataFusion which filters its scan applies exactly and which it only narrows, and plans a
//! [`ScanExec`] with them.

use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::catalog::TableProvider;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use plyscan_store::columns::{Column, TableKind};
use plyscan_store::scan::count_field;

use super::provider::{PlannedTable, Provider, ScanArguments};
use super::scan_exec::{ScanExec, ScanRequest};
use crate::catalog::{Catalog, TableSource};
use crate::errors::into_datafusion;
use crate::pushdown::{Pushed, classify, narrowing};

pub struct CorpusTable {
    source: TableSource,
    schema: SchemaRef,
}

impl CorpusTable {
    /// Opens the table of the rows that match a query, or of all rows for `None`.
    pub fn open(
        catalog: &Arc<Catalog>,
        kind: TableKind,
        query: Option<&str>,
    ) -> Result<Arc<dyn TableProvider>> {
        let source = TableSource::new(catalog, kind, query).map_err(into_datafusion)?;
        Ok(CorpusTable::from_source(source))
    }

    pub fn from_source(source: TableSource) -> Arc<dyn TableProvider> {
        let mut fields: Vec<Field> = source.columns().into_iter().map(Column::field).collect();
        if source.is_tallied {
            fields.push(count_field());
        }
        Arc::new(Provider(CorpusTable { source, schema: Arc::new(Schema::new(fields)) }))
    }

    /// Returns the rows that a table reads, or `None` if it is no [`CorpusTable`].
    pub fn source_of(table: &dyn TableProvider) -> Option<&TableSource> {
        table.downcast_ref::<Provider<CorpusTable>>().map(|Provider(table)| &table.source)
    }
}

impl PlannedTable for CorpusTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn pushdown(&self, filter: &SqlExpr) -> TableProviderFilterPushDown {
        let TableSource { catalog, kind, .. } = &self.source;
        if !matches!(classify(filter, *kind), Pushed::Not) {
            TableProviderFilterPushDown::Exact
        } else if *kind != TableKind::Games && narrowing::implied(filter, *kind, catalog).is_some() {
            TableProviderFilterPushDown::Inexact
        } else {
            TableProviderFilterPushDown::Unsupported
        }
    }

    fn plan(&self, arguments: ScanArguments<'_>) -> Result<Arc<dyn ExecutionPlan>> {
        let ScanArguments { state, projection, filters, limit } = arguments;
        let projection = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let request =
            ScanRequest { source: self.source.clone(), projection, filters: filters.to_vec(), limit };
        Ok(Arc::new(ScanExec::new(request, state)?))
    }
}
