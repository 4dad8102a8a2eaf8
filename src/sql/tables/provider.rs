//! This module adapts plyscan's tables, which block, to DataFusion's async traits.
//!
//! A table that plans its own scan implements the simple [`PlannedTable`], and is wrapped in a [`Provider`]. One that is
//! only an iterator of batches is made by [`table_of_batches`].

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::catalog::{Session, TableProvider};
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use futures::future::BoxFuture;
use plyscan_store::columns::Batches;

use crate::errors::into_datafusion;

/// What DataFusion asks of one scan of a table.
pub struct ScanArguments<'a> {
    pub state: &'a dyn Session,
    /// The indices of the columns to read, or `None` for all.
    pub projection: Option<&'a Vec<usize>>,
    pub filters: &'a [SqlExpr],
    pub limit: Option<usize>,
}

pub trait PlannedTable: Send + Sync + 'static {
    fn schema(&self) -> SchemaRef;

    /// Says how far the scan applies a filter. DataFusion does not build the columns of one that is applied exactly.
    fn pushdown(&self, filter: &SqlExpr) -> TableProviderFilterPushDown;

    fn plan(&self, arguments: ScanArguments<'_>) -> Result<Arc<dyn ExecutionPlan>>;
}

pub struct Provider<T>(pub T);

impl<T> fmt::Debug for Provider<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<T>())
    }
}

impl<T: PlannedTable> TableProvider for Provider<T> {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&SqlExpr]) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(filters.iter().map(|filter| self.0.pushdown(filter)).collect())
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
        Box::pin(std::future::ready(self.0.plan(ScanArguments { state, projection, filters, limit })))
    }
}

/// Makes a table of one partition. `start` makes its batches, and is called once for each execution.
pub fn table_of_batches(
    schema: SchemaRef,
    start: impl Fn() -> Batches + Send + Sync + 'static,
) -> Result<Arc<dyn TableProvider>> {
    let partition = BlockingPartition { schema: schema.clone(), start: Box::new(start) };
    Ok(Arc::new(StreamingTable::try_new(schema, vec![Arc::new(partition)])?))
}

/// A partition of one of DataFusion's streaming tables, whose rows come from a blocking iterator.
pub struct BlockingPartition {
    pub schema: SchemaRef,
    /// The function that makes the iterator. It is called once for each execution.
    pub start: Box<dyn Fn() -> Batches + Send + Sync>,
}

impl PartitionStream for BlockingPartition {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = (self.start)().map(|batch| batch.map_err(into_datafusion));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}

impl fmt::Debug for BlockingPartition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schema.fmt(f)
    }
}
