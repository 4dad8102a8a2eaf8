//! `games` and `plies`, whole or narrowed by a query.

use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::ExecutionPlan;

use super::catalog::Catalog;
use super::pushdown::{self, Pushed};
use super::scan_exec::{Request, ScanExec};
use crate::Result;
use crate::corpus::GameColumn;
use crate::language::{Expr, Query};
use crate::scan::PlyTableColumn;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TableKind {
    Games,
    Plies,
}

impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            TableKind::Games => "games",
            TableKind::Plies => "plies",
        }
    }

    pub fn columns(self) -> Vec<PlyTableColumn> {
        match self {
            TableKind::Games => GameColumn::all().map(PlyTableColumn::Game).collect(),
            TableKind::Plies => PlyTableColumn::all().collect(),
        }
    }

    /// The columns by which the rows rise.
    pub fn order(self) -> &'static [&'static str] {
        match self {
            TableKind::Games => &["game_id"],
            TableKind::Plies => &["game_id", "ply"],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub catalog: Arc<Catalog>,
    pub kind: TableKind,
    pub query: Option<String>,
    /// The query, at each ply.
    pub expr: Expr,
    schema: SchemaRef,
}

impl Table {
    pub fn new(catalog: Arc<Catalog>, kind: TableKind, query: Option<&str>) -> Result<Table> {
        let parsed = query.map(|text| Query::parse_with(text, &catalog.library)).transpose()?;
        let schema =
            Arc::new(Schema::new(kind.columns().into_iter().map(PlyTableColumn::field).collect::<Vec<_>>()));
        Ok(Table {
            catalog,
            kind,
            query: query.map(str::to_owned),
            expr: parsed.map_or(Expr::Constant(true), Query::of_plies),
            schema,
        })
    }
}

#[async_trait]
impl TableProvider for Table {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&SqlExpr],
    ) -> datafusion::error::Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&SqlExpr| match pushdown::classify(filter, self.kind) {
            Pushed::Not => TableProviderFilterPushDown::Unsupported,
            _ => TableProviderFilterPushDown::Exact,
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[SqlExpr],
        limit: Option<usize>,
    ) -> datafusion::error::Result<Arc<dyn ExecutionPlan>> {
        let projection = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let request = Request { table: self.clone(), projection, filters: filters.to_vec(), limit };
        let units = ScanExec::work_units(&self.catalog.corpus, state.config().target_partitions())?;
        Ok(Arc::new(ScanExec::new(request, units, &|filter, schema| {
            state.create_physical_expr(filter, schema)
        })?))
    }
}
