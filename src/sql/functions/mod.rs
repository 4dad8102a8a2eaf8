//! The scalar functions.

mod boards;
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

fn plain() -> impl Iterator<Item = Plain> {
    boards::all().into_iter()
}

pub fn built_in(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    let of_queries = QueryFunction::all(catalog).filter(QueryFunction::is_builtin).map(ScalarUDF::from);
    of_queries
        .chain(plain().map(ScalarUDF::from))
        .chain([ReplayOnce::new(catalog).into(), board_from_columns()])
        .collect()
}

/// Those of the user's library.
pub fn defined(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    QueryFunction::all(catalog).filter(|function| !function.is_builtin()).map(ScalarUDF::from).collect()
}

/// The usage and meaning of each function.
pub fn help(catalog: &Arc<Catalog>) -> Vec<(String, String)> {
    plain()
        .map(|function| function.help())
        .chain(QueryFunction::all(catalog).map(|function| function.help()))
        .collect()
}
