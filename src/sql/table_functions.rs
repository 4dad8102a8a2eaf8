//! Functions that stand in a FROM clause and take one text.

use std::fmt;
use std::sync::Arc;

use datafusion::catalog::{Session, TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::plan_datafusion_err;
use datafusion::error::Result;
use datafusion::logical_expr::Expr as SqlExpr;

use super::catalog::Catalog;
use super::table::{Table, TableKind};

type Open = dyn Fn(&str, &dyn Session) -> Result<Arc<dyn TableProvider>> + Send + Sync;
pub type Named = (&'static str, Arc<dyn TableFunctionImpl>);

struct OfText {
    name: &'static str,
    open: Box<Open>,
}

pub fn of_text(
    name: &'static str,
    open: impl Fn(&str, &dyn Session) -> Result<Arc<dyn TableProvider>> + Send + Sync + 'static,
) -> Named {
    (name, Arc::new(OfText { name, open: Box::new(open) }))
}

impl TableFunctionImpl for OfText {
    fn call_with_args(&self, args: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        let text =
            if let [SqlExpr::Literal(value, _)] = args.exprs() { value.try_as_str().flatten() } else { None };
        let text =
            text.ok_or_else(|| plan_datafusion_err!("{} takes one text in single quotes", self.name))?;
        (self.open)(text, args.session())
    }
}

impl fmt::Debug for OfText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

pub fn all(catalog: &Arc<Catalog>) -> Vec<Named> {
    let search = |(name, kind)| {
        let catalog = catalog.clone();
        of_text(name, move |query, _| Ok(Arc::new(Table::new(catalog.clone(), kind, Some(query))?)))
    };
    [("search", TableKind::Games), ("search_plies", TableKind::Plies)].map(search).to_vec()
}

pub fn help() -> impl Iterator<Item = (String, String)> {
    let lines = [
        ("search('QUERY')", "The rows of games that match"),
        ("search_plies('P')", "The rows of plies at which P holds"),
        ("read_plies('PATH')", "Stored or exported bitboard Parquet, with board"),
    ];
    lines.into_iter().map(|(usage, meaning)| (usage.to_owned(), meaning.to_owned()))
}
