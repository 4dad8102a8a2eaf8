//! Provides a table whose rows are computed from the games of a scan, such as `annotations` or `novelties()`.
//!
//! The table has one partition, so its rows keep the order of the games. Only filters on `game_id` move into the scan.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::Session;
use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::streaming::StreamingTableExec;
use plyscan_engine::chess::Keyword;
use plyscan_store::background::thread_pool;
use plyscan_store::columns::{Batches, GameColumn, TableKind};
use plyscan_store::scan::Scan;

use super::provider::PlannedTable;
use super::source::TableSource;
use super::streamed::Streamed;
use crate::pushdown;
use crate::pushdown::Pushed;
use crate::pushdown::game_filter::SqlGameFilter;

pub struct DerivedTable {
    pub name: &'static str,
    pub schema: SchemaRef,
    /// The games from which the rows are computed.
    pub games: TableSource,
    /// The function that computes the rows from a scan of those games.
    pub rows: Arc<dyn Fn(Scan) -> Batches + Send + Sync>,
}

impl PlannedTable for DerivedTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// A filter on `game_id` spares reading the other games.
    fn applies(&self, filter: &SqlExpr) -> bool {
        let columns = filter.column_refs();
        !columns.is_empty()
            && columns.iter().all(|column| column.name == GameColumn::Id.name())
            && matches!(pushdown::classify(filter, TableKind::Games), Pushed::PerGame)
    }

    fn plan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[SqlExpr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let TableSource { catalog, filter, .. } = &self.games;
        let mut scan = Scan::of_games(&catalog.corpus, filter.clone());
        let schema = DFSchema::try_from(self.schema())?;
        for filter in filters {
            scan.add_filter(Arc::new(SqlGameFilter::plan(filter, &schema, state)?));
        }
        // The rows keep their order, so there is one partition. Its own pool keeps it to the
        // session's threads.
        let (rows_of, threads) = (self.rows.clone(), state.config().target_partitions());
        let rows = Streamed::new(self.schema(), move || {
            let mut batches = rows_of(scan.clone());
            match thread_pool(threads) {
                Ok(pool) => Box::new(std::iter::from_fn(move || pool.install(|| batches.next()))),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        });
        Ok(Arc::new(StreamingTableExec::try_new(
            self.schema(),
            vec![Arc::new(rows)],
            projection,
            [],
            false,
            limit,
        )?))
    }
}

impl fmt::Debug for DerivedTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
