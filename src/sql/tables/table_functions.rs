//! This module defines the table functions that take a query in a FROM clause: `search`, `search_plies`, `search_moves`,
//! `search_nodes`, `novelties`, and one such as `graph_controls` for each table of the knowledge graph.
//!
//! Their arguments must be literal texts, as a table is opened while the statement is planned.

use std::fmt;
use std::sync::Arc;

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::plan_err;
use datafusion::datasource::{ViewTable, provider_as_source};
use datafusion::error::Result;
use datafusion::logical_expr::{LogicalPlanBuilder, ident, lit};
use plyscan_store::analysis::graph::GRAPH_TABLES;
use plyscan_store::analysis::novelty::Novelties;
use plyscan_store::columns::{TableKind, batches_or_error};
use plyscan_store::scan::Scan;

use super::corpus_table::CorpusTable;
use super::derived_table::DerivedTable;
use crate::catalog::Catalog;
use crate::errors::into_datafusion;
use crate::functions::QueryFunction;

type Table = Arc<dyn TableProvider>;

/// A function that opens a table from the arguments of a call. It gets `None` unless all of them are literal texts.
type Open = dyn Fn(Option<&[&str]>) -> Result<Table> + Send + Sync;

pub struct TableFunction {
    pub name: String,
    open: Box<Open>,
}

impl TableFunction {
    /// Makes a table function that takes one optional text. `open` gets `None` from a call without arguments.
    pub fn with_text_argument(
        name: &str,
        open: impl Fn(Option<&str>) -> Result<Table> + Send + Sync + 'static,
    ) -> TableFunction {
        let usage = format!("{name} takes one text in single quotes");
        let open = move |texts: Option<&[&str]>| match texts {
            Some([]) => open(None),
            Some([text]) => open(Some(text)),
            _ => plan_err!("{usage}"),
        };
        TableFunction { name: name.to_owned(), open: Box::new(open) }
    }
}

impl TableFunctionImpl for TableFunction {
    fn call_with_args(&self, args: TableFunctionArgs<'_, '_>) -> Result<Table> {
        let texts: Option<Vec<&str>> =
            args.exprs().iter().map(|text| text.as_literal()?.try_as_str()?).collect();
        (self.open)(texts.as_deref())
    }
}

impl fmt::Debug for TableFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn all(catalog: &Arc<Catalog>) -> Vec<TableFunction> {
    let (for_games, for_novelties) = (catalog.clone(), catalog.clone());
    let search_positions = |name: &str, kind: TableKind| {
        let catalog = catalog.clone();
        TableFunction::with_text_argument(name, move |query| {
            CorpusTable::open(&catalog, kind, Some(query.unwrap_or("")))
        })
    };
    let mut all = vec![
        TableFunction { name: "search".to_owned(), open: Box::new(move |texts| search(&for_games, texts)) },
        search_positions("search_plies", TableKind::Plies),
        search_positions("search_moves", TableKind::Moves),
        search_positions("search_nodes", TableKind::Nodes),
        TableFunction::with_text_argument("novelties", move |query| novelties(&for_novelties, query)),
    ];
    for table in GRAPH_TABLES.iter() {
        let (catalog, weights) = (catalog.clone(), catalog.weights);
        all.push(TableFunction::with_text_argument(&format!("graph_{}", table.file_name()), move |query| {
            DerivedTable::open(&catalog, query, table.schema(), move |scan| {
                Box::new(table.batches(scan, weights))
            })
        }));
    }
    all
}

/// Opens `search('QUERY')`, which may also be called as `search('QUERY', 'ply')`.
fn search(catalog: &Arc<Catalog>, texts: Option<&[&str]>) -> Result<Table> {
    let games = |query| CorpusTable::open(catalog, TableKind::Games, Some(query));
    match texts {
        Some([]) => games(""),
        Some([query]) => games(query),
        Some([query, "ply"]) => {
            let matched = QueryFunction::matched_ply(catalog).call(vec![ident("score"), lit(*query)]);
            let columns =
                catalog.corpus.columns(TableKind::Games).into_iter().map(|column| ident(column.name()));
            let rows = LogicalPlanBuilder::scan("search", provider_as_source(games(query)?), None)?;
            let plan = rows.project(columns.chain([matched.alias("ply")]))?.build()?;
            Ok(Arc::new(ViewTable::new(plan, None)))
        }
        _ => plan_err!("search takes one text in single quotes, and then 'ply' for the ply that matched"),
    }
}

fn novelties(catalog: &Arc<Catalog>, query: Option<&str>) -> Result<Table> {
    let batches = |scan: Scan| {
        let batch = |novelties: Novelties| Novelties::batch(&novelties.moves()?);
        batches_or_error(Novelties::find(&scan).map(|all| all.into_iter().map(batch)))
    };
    let schema = Novelties::batch(&[]).map_err(into_datafusion)?.schema();
    // The work waits for the first row, and so runs on the table's own threads.
    DerivedTable::open(catalog, query, schema, move |scan| {
        Box::new(std::iter::once_with(move || batches(scan)).flatten())
    })
}

/// Returns the usage and meaning of each table function.
pub fn help() -> impl Iterator<Item = (String, String)> {
    let lines = [
        ("search('QUERY')", "The rows of games that match; search('QUERY', 'ply') adds the ply that did"),
        ("novelties(['QUERY'])", "For each game, the first move that no earlier game had played"),
        ("search_plies('P')", "The rows of plies at which P holds"),
        ("search_moves('P')", "The rows of moves that are played where P holds"),
        ("search_nodes('P')", "The rows of nodes at which P holds in some line"),
        ("read_plies('PATH')", "Stored or exported bitboard Parquet, with board"),
        ("graph_NAME(['QUERY'])", "A table of the knowledge graph, such as graph_controls or graph_piece"),
    ];
    lines.into_iter().map(|(usage, meaning)| (usage.to_owned(), meaning.to_owned()))
}
