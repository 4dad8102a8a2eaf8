//! The scalar functions.

mod boards;
mod measures;
mod parameters;
mod plain;
mod query;
mod replay_once;

use std::sync::Arc;

use datafusion::logical_expr::ScalarUDF;

pub use boards::board_from_columns;
pub use query::{Answer, LiteralCall};
pub use replay_once::ReplayOnce;

use self::plain::Plain;
use self::query::QueryFunction;
use super::catalog::Catalog;

/// Those that are the same in every session.
fn universal() -> impl Iterator<Item = Plain> {
    boards::all().into_iter().chain(measures::others())
}

fn plain(catalog: &Arc<Catalog>) -> impl Iterator<Item = Plain> {
    universal()
        .chain(measures::of_power(catalog.weights).into_iter().map(|function| function.belonging_to(catalog)))
}

pub fn built_in(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    let of_queries = QueryFunction::all(catalog).filter(QueryFunction::is_builtin).map(ScalarUDF::from);
    let others =
        plain(catalog).map(ScalarUDF::from).chain([ReplayOnce::new(catalog).into(), board_from_columns()]);
    of_queries.chain(others).collect()
}

/// The functions that a server can have before it knows any corpus.
#[cfg(feature = "cluster")]
pub fn without_catalog() -> impl Iterator<Item = ScalarUDF> {
    universal().map(ScalarUDF::from).chain([board_from_columns()])
}

/// The catalog that a function depends on, if it is one of ours and does.
#[cfg(feature = "cluster")]
pub fn catalog_of(function: &ScalarUDF) -> Option<&Arc<Catalog>> {
    let inner = function.inner();
    let of_query = inner.downcast_ref::<QueryFunction>().map(|function| &function.catalog);
    let of_replay = inner.downcast_ref::<ReplayOnce>().map(|function| &function.catalog);
    of_query.or(of_replay).or_else(|| inner.downcast_ref::<Plain>()?.catalog.as_ref())
}

/// Those of the user's library.
pub fn defined(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    QueryFunction::all(catalog).filter(|function| !function.is_builtin()).map(ScalarUDF::from).collect()
}

/// The usage and meaning of each function.
pub fn help(catalog: &Arc<Catalog>) -> Vec<(String, String)> {
    plain(catalog)
        .map(|function| function.help())
        .chain(QueryFunction::all(catalog).map(|function| function.help()))
        .collect()
}
