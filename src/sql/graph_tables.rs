//! `graph_controls('QUERY')` and its kin: the relations of the knowledge graph.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::ExecutionPlan;

use super::catalog::Catalog;
use super::pushdown::{self, GameFilter, Pushed};
use super::streamed::Streamed;
use super::table::TableKind;
use super::table_functions::{Named, of_text};
use crate::analysis::graph::{RELATIONS, Relation};
use crate::language::{Expr, Query};
use crate::scan::{Plan, ScanOptions};

pub fn functions(catalog: &Arc<Catalog>) -> impl Iterator<Item = Named> {
    RELATIONS.iter().map(|relation| {
        let catalog = catalog.clone();
        of_text(format!("graph_{}", relation.file_name()), move |query| {
            let query = query
                .map(|text| Query::parse_with(text, &catalog.library))
                .transpose()
                .map_err(crate::Error::from)?;
            let games = query.map_or(Expr::Constant(true), |query| query.of_games());
            Ok(Arc::new(GraphTable { catalog: catalog.clone(), relation, games }))
        })
    })
}

struct GraphTable {
    catalog: Arc<Catalog>,
    relation: &'static Relation,
    games: Expr,
}

#[async_trait]
impl TableProvider for GraphTable {
    fn schema(&self) -> SchemaRef {
        self.relation.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    /// A filter on `game_id` spares the other games their replay.
    fn supports_filters_pushdown(&self, filters: &[&SqlExpr]) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&SqlExpr| {
            let on_id = !filter.column_refs().is_empty()
                && filter.column_refs().iter().all(|column| column.name == "game_id");
            match pushdown::classify(filter, TableKind::Games) {
                Pushed::PerGame if on_id => TableProviderFilterPushDown::Exact,
                _ => TableProviderFilterPushDown::Unsupported,
            }
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[SqlExpr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let mut game_filters = Vec::new();
        for filter in filters {
            game_filters.extend(GameFilter::new(
                state.create_physical_expr(filter.clone(), &self.schema().try_into()?)?,
            )?);
        }
        let (catalog, relation, plan) = (
            self.catalog.clone(),
            self.relation,
            Arc::new(Plan::new(self.games.clone(), ScanOptions::default())),
        );
        let table = Streamed::table(self.schema(), move || {
            let filters = game_filters.clone();
            let games = plan.clone().games_where(&catalog.corpus, move |unit, games| {
                filters
                    .iter()
                    .try_for_each(|filter| filter.retain(unit, games))
                    .map_err(super::errors::from_engine)
            });
            Box::new(relation.batches(games, catalog.weights))
        })?;
        table.scan(state, projection, &[], limit).await
    }
}

impl fmt::Debug for GraphTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.relation.name)
    }
}
