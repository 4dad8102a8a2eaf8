//! Defines the table functions `search`, `search_plies` and `novelties`, which take a query in a FROM clause.
//!
//! It also provides the wrapper for any table function that takes one text. The text must be a literal, as the table is
//! opened while the statement is planned.

use std::fmt;
use std::sync::Arc;

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::plan_err;
use datafusion::datasource::{ViewTable, provider_as_source};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlanBuilder, ident, lit};
use plyscan_store::analysis::novelty::Novelties;
use plyscan_store::columns::{TableKind, batches_or_error};
use plyscan_store::scan::Scan;

use super::corpus_table::CorpusTable;
use super::derived_table::DerivedTable;
use super::provider::Provider;
use super::source::TableSource;
use crate::errors::into_datafusion;
use crate::functions::QueryFunction;
use crate::session::catalog::Catalog;

type Open = dyn Fn(Option<&str>) -> Result<Arc<dyn TableProvider>> + Send + Sync;
/// A table function with its name.
pub type NamedTableFunction = (String, Arc<dyn TableFunctionImpl>);

struct TextTableFunction {
    name: String,
    open: Box<Open>,
}

/// Makes a table function that takes one optional text. `open` gets `None` from a call without arguments.
pub fn text_table_function(
    name: String,
    open: impl Fn(Option<&str>) -> Result<Arc<dyn TableProvider>> + Send + Sync + 'static,
) -> NamedTableFunction {
    (name.clone(), Arc::new(TextTableFunction { name, open: Box::new(open) }))
}

impl TableFunctionImpl for TextTableFunction {
    fn call_with_args(&self, args: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        match args.exprs() {
            [] => (self.open)(None),
            [SqlExpr::Literal(value, _)] if let Some(Some(text)) = value.try_as_str() => {
                (self.open)(Some(text))
            }
            _ => plan_err!("{} takes one text in single quotes", self.name),
        }
    }
}

impl fmt::Debug for TextTableFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn all(catalog: &Arc<Catalog>) -> Vec<NamedTableFunction> {
    let (for_plies, for_novelties) = (catalog.clone(), catalog.clone());
    let plies = text_table_function("search_plies".to_owned(), move |query| {
        Ok(CorpusTable::provider(
            TableSource::new(for_plies.clone(), TableKind::Plies, Some(query.unwrap_or("")))
                .map_err(into_datafusion)?,
        ))
    });
    let novelties = text_table_function("novelties".to_owned(), move |query| {
        let batches = |scan: Scan| {
            let batch = |novelties: Novelties| Novelties::batch(&novelties.moves()?);
            batches_or_error(Novelties::find(&scan).map(|all| all.into_iter().map(batch)))
        };
        Ok(Arc::new(Provider(DerivedTable {
            name: "novelties",
            schema: Novelties::batch(&[]).map_err(into_datafusion)?.schema(),
            games: TableSource::new(for_novelties.clone(), TableKind::Games, query)
                .map_err(into_datafusion)?,
            // The work waits for the first row, and so runs on the table's own threads.
            rows: Arc::new(move |scan| Box::new(std::iter::once_with(move || batches(scan)).flatten())),
        })))
    });
    vec![("search".to_owned(), Arc::new(SearchFunction(catalog.clone()))), plies, novelties]
}

/// The function `search('QUERY')`, which may also be called as `search('QUERY', 'ply')`.
#[derive(Debug)]
struct SearchFunction(Arc<Catalog>);

impl TableFunctionImpl for SearchFunction {
    fn call_with_args(&self, args: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        let texts: Option<Vec<&str>> =
            args.exprs().iter().map(|text| text.as_literal()?.try_as_str()?).collect();
        let games = |query| -> Result<Arc<dyn TableProvider>> {
            Ok(CorpusTable::provider(
                TableSource::new(self.0.clone(), TableKind::Games, Some(query)).map_err(into_datafusion)?,
            ))
        };
        match texts.as_deref() {
            Some([]) => games(""),
            Some([query]) => games(query),
            Some([query, "ply"]) if let Some(matched_ply) = QueryFunction::matched_ply(&self.0) => {
                let matched = matched_ply.call(vec![ident("score"), lit(*query)]);
                let columns = TableKind::Games.columns().into_iter().map(|column| ident(column.name()));
                let rows = LogicalPlanBuilder::scan("search", provider_as_source(games(query)?), None)?;
                Ok(Arc::new(ViewTable::new(
                    rows.project(columns.chain([matched.alias("ply")]))?.build()?,
                    None,
                )))
            }
            _ => plan_err!("search takes one text in single quotes, and then 'ply' for the ply that matched"),
        }
    }
}

pub fn help() -> impl Iterator<Item = (String, String)> {
    let lines = [
        ("search('QUERY')", "The rows of games that match; search('QUERY', 'ply') adds the ply that did"),
        ("novelties(['QUERY'])", "For each game, the first move that no earlier game had played"),
        ("search_plies('P')", "The rows of plies at which P holds"),
        ("read_plies('PATH')", "Stored or exported bitboard Parquet, with board"),
        ("graph_NAME(['QUERY'])", "A relation of the knowledge graph, such as graph_controls or graph_piece"),
    ];
    lines.into_iter().map(|(usage, meaning)| (usage.to_owned(), meaning.to_owned()))
}
