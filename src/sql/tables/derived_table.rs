//! This module provides a table whose rows are computed from the games of a scan, such as `annotations` or
//! `novelties()`.
//!
//! The table has one partition, so its rows keep the order of the games. Only filters on `game_id` move into the scan.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::streaming::StreamingTableExec;
use plyscan_engine::chess::Keyword;
use plyscan_store::background::thread_pool;
use plyscan_store::columns::{Batches, GameColumn, TableKind, batches_or_error};
use plyscan_store::scan::Scan;

use super::provider::{BlockingPartition, PlannedTable, Provider, ScanArguments};
use crate::catalog::{Catalog, TableSource};
use crate::errors::into_datafusion;
use crate::pushdown::game_filter::SqlGameFilter;
use crate::pushdown::{Pushed, classify};

pub struct DerivedTable {
    schema: SchemaRef,
    games: TableSource,
    rows: Arc<dyn Fn(Scan) -> Batches + Send + Sync>,
}

impl DerivedTable {
    /// Opens a table whose batches `rows` computes from a scan of the games that match `query`, or of all for `None`.
    pub fn open(
        catalog: &Arc<Catalog>,
        query: Option<&str>,
        schema: SchemaRef,
        rows: impl Fn(Scan) -> Batches + Send + Sync + 'static,
    ) -> Result<Arc<dyn TableProvider>> {
        let games = TableSource::new(catalog, TableKind::Games, query).map_err(into_datafusion)?;
        Ok(Arc::new(Provider(DerivedTable { schema, games, rows: Arc::new(rows) })))
    }

    /// Returns the games that a table is computed from, or `None` if it is no [`DerivedTable`].
    pub fn source_of(table: &dyn TableProvider) -> Option<&TableSource> {
        table.downcast_ref::<Provider<DerivedTable>>().map(|Provider(table)| &table.games)
    }
}

impl PlannedTable for DerivedTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// A filter on `game_id` spares reading the other games.
    fn pushdown(&self, filter: &SqlExpr) -> TableProviderFilterPushDown {
        let columns = filter.column_refs();
        let is_on_ids =
            !columns.is_empty() && columns.iter().all(|column| column.name == GameColumn::Id.name());
        match classify(filter, TableKind::Games) {
            Pushed::PerGame if is_on_ids => TableProviderFilterPushDown::Exact,
            _ => TableProviderFilterPushDown::Unsupported,
        }
    }

    fn plan(&self, arguments: ScanArguments<'_>) -> Result<Arc<dyn ExecutionPlan>> {
        let ScanArguments { state, projection, filters, limit } = arguments;
        let TableSource { catalog, filter, .. } = &self.games;
        let mut scan = Scan::new(&catalog.corpus, filter.clone());
        let schema = DFSchema::try_from(self.schema())?;
        for filter in filters {
            scan.add_filter(Arc::new(SqlGameFilter::plan(filter, &schema, state)?));
        }
        // The one partition has a pool of its own, so that it uses as many threads as the session may.
        let (rows_of, threads) = (self.rows.clone(), state.config().target_partitions());
        let start = move || -> Batches {
            let mut batches = rows_of(scan.clone());
            let pool = thread_pool(threads);
            batches_or_error(pool.map(|pool| std::iter::from_fn(move || pool.install(|| batches.next()))))
        };
        let rows = Arc::new(BlockingPartition { schema: self.schema(), start: Box::new(start) });
        Ok(Arc::new(StreamingTableExec::try_new(self.schema(), vec![rows], projection, [], false, limit)?))
    }
}
