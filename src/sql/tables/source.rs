//! Describes which rows a table reads: those of `games` or `plies`, either all or those that match a query.

use std::sync::Arc;

use plyscan_engine::language::{Expr, Query};
use plyscan_store::columns::TableKind;

use crate::Result;
use crate::session::catalog::Catalog;

#[derive(Clone, Debug)]
pub struct TableSource {
    pub catalog: Arc<Catalog>,
    pub kind: TableKind,
    /// The text of the query, from which another machine makes the same source. `None` selects all rows.
    pub query: Option<String>,
    /// The parsed query, as a condition that each row must pass.
    pub filter: Expr,
}

impl TableSource {
    pub fn new(catalog: Arc<Catalog>, kind: TableKind, query: Option<&str>) -> Result<TableSource> {
        let parsed = query.map(|text| Query::parse_with(text, &catalog.library)).transpose()?;
        let filter = match (parsed, kind) {
            (None, _) => Expr::Constant(true),
            (Some(query), TableKind::Games) => query.of_games(),
            (Some(query), TableKind::Plies) => query.of_plies(),
        };
        Ok(TableSource { catalog, kind, query: query.map(str::to_owned), filter })
    }
}
