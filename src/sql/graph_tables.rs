//! `graph_controls('QUERY')` and its kin: the relations of the knowledge graph.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::Session;
use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::streaming::StreamingTableExec;

use super::catalog::Catalog;
use super::game_filter::SqlGameFilter;
use super::provider::{PlannedTable, Provider};
use super::pushdown::{self, Pushed};
use super::source::TableSource;
use super::streamed::Streamed;
use super::table_functions::{Named, of_text};
use crate::analysis::graph::{RELATIONS, Relation};
use crate::background::thread_pool;
use crate::chess::Keyword;
use crate::columns::{GameColumn, TableKind};
use crate::scan::Scan;

pub fn functions(catalog: &Arc<Catalog>) -> impl Iterator<Item = Named> {
    RELATIONS.iter().map(|relation| {
        let catalog = catalog.clone();
        of_text(format!("graph_{}", relation.file_name), move |query| {
            let games = TableSource::new(catalog.clone(), TableKind::Games, query)?;
            Ok(Arc::new(Provider(GraphTable { relation, games })))
        })
    })
}

struct GraphTable {
    relation: &'static Relation,
    games: TableSource,
}

impl PlannedTable for GraphTable {
    fn schema(&self) -> SchemaRef {
        self.relation.schema()
    }

    /// A filter on `game_id` spares the other games their replay.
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
        let (relation, weights, threads) =
            (self.relation, catalog.weights, state.config().target_partitions());
        let rows = Streamed::new(self.schema(), move || {
            let mut batches = relation.batches(scan.clone(), weights);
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

impl fmt::Debug for GraphTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.relation.name)
    }
}
