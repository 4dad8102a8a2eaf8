//! Implements DataFusion's `TableProvider` for tables that plan their scan synchronously.
//!
//! A table implements the simpler [`PlannedTable`], and is wrapped in a [`Provider`].

use std::fmt::Debug;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::ExecutionPlan;
use futures::future::BoxFuture;

pub trait PlannedTable: Debug + Send + Sync + 'static {
    fn schema(&self) -> SchemaRef;

    /// Whether the scan applies this filter, exactly. DataFusion then does not build its columns.
    fn applies(&self, filter: &SqlExpr) -> bool;

    /// Whether the scan can leave out some of the rows that fail this filter.
    fn narrows(&self, _filter: &SqlExpr) -> bool {
        false
    }

    fn plan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[SqlExpr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>>;
}

#[derive(Debug)]
pub struct Provider<T>(pub T);

impl<T: PlannedTable> TableProvider for Provider<T> {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&SqlExpr]) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&SqlExpr| {
            if self.0.applies(filter) {
                TableProviderFilterPushDown::Exact
            } else if self.0.narrows(filter) {
                TableProviderFilterPushDown::Inexact
            } else {
                TableProviderFilterPushDown::Unsupported
            }
        };
        Ok(filters.iter().map(support).collect())
    }

    // This is not an `async fn`, as the compiler is very slow to prove that one with `filters` in it is `Send`.
    fn scan<'table, 'state, 'projection, 'filters, 'future>(
        &'table self,
        state: &'state dyn Session,
        projection: Option<&'projection Vec<usize>>,
        filters: &'filters [SqlExpr],
        limit: Option<usize>,
    ) -> BoxFuture<'future, Result<Arc<dyn ExecutionPlan>>>
    where
        'table: 'future,
        'state: 'future,
        'projection: 'future,
        'filters: 'future,
    {
        Box::pin(std::future::ready(self.0.plan(state, projection, filters, limit)))
    }
}
