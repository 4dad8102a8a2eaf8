//! Functions that stand in a FROM clause and take one text.

use std::fmt;
use std::sync::Arc;

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::plan_err;
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;

use super::catalog::Catalog;
use super::source::TableSource;
use super::table::CorpusTable;
use crate::columns::TableKind;

type Open = dyn Fn(Option<&str>) -> Result<Arc<dyn TableProvider>> + Send + Sync;
pub type Named = (String, Arc<dyn TableFunctionImpl>);

struct OfText {
    name: String,
    open: Box<Open>,
}

/// `open` gets `None` from a call without arguments.
pub fn of_text(
    name: String,
    open: impl Fn(Option<&str>) -> Result<Arc<dyn TableProvider>> + Send + Sync + 'static,
) -> Named {
    (name.clone(), Arc::new(OfText { name, open: Box::new(open) }))
}

impl TableFunctionImpl for OfText {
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

impl fmt::Debug for OfText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn all(catalog: &Arc<Catalog>) -> Vec<Named> {
    let search = |(name, kind): (&str, _)| {
        let catalog = catalog.clone();
        of_text(name.to_owned(), move |query| {
            Ok(CorpusTable::provider(TableSource::new(catalog.clone(), kind, Some(query.unwrap_or("")))?))
        })
    };
    [("search", TableKind::Games), ("search_plies", TableKind::Plies)].map(search).to_vec()
}

pub fn help() -> impl Iterator<Item = (String, String)> {
    let lines = [
        ("search('QUERY')", "The rows of games that match"),
        ("search_plies('P')", "The rows of plies at which P holds"),
        ("read_plies('PATH')", "Stored or exported bitboard Parquet, with board"),
        ("graph_NAME(['QUERY'])", "A relation of the knowledge graph, such as graph_controls or graph_piece"),
    ];
    lines.into_iter().map(|(usage, meaning)| (usage.to_owned(), meaning.to_owned()))
}
