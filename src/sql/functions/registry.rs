//! The scalar functions of a session.

use std::sync::Arc;

use datafusion::logical_expr::ScalarUDF;

use super::boards::{self, board_from_columns};
use super::column_function::ColumnFunction;
use super::measures;
use super::query::QueryFunction;
use crate::sql::catalog::Catalog;

/// Those that are the same in every session.
fn universal() -> impl Iterator<Item = ColumnFunction> {
    boards::all().into_iter().chain(measures::others())
}

fn of_columns(catalog: &Arc<Catalog>) -> impl Iterator<Item = ColumnFunction> {
    let of_power = measures::of_power(catalog.weights).into_iter();
    universal().chain(of_power.map(|function| function.belonging_to(catalog)))
}

pub fn built_in(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    let of_queries = QueryFunction::all(catalog).into_iter().filter(QueryFunction::is_builtin);
    let others = of_columns(catalog).map(ScalarUDF::from).chain([board_from_columns()]);
    of_queries.map(ScalarUDF::from).chain(others).collect()
}

/// Those of the user's library.
pub fn defined(catalog: &Arc<Catalog>) -> Vec<ScalarUDF> {
    let all = QueryFunction::all(catalog).into_iter();
    all.filter(|function| !function.is_builtin()).map(ScalarUDF::from).collect()
}

/// Whether it stands for a name of the query language.
pub fn is_predicate(function: &ScalarUDF) -> bool {
    function.inner().downcast_ref::<QueryFunction>().is_some_and(|function| function.definition.is_some())
}

/// The functions that a server can have before it knows any corpus.
#[cfg(feature = "cluster")]
pub fn without_catalog() -> impl Iterator<Item = ScalarUDF> {
    universal().map(ScalarUDF::from).chain([board_from_columns()])
}

/// The usage and meaning of each function.
pub fn help(catalog: &Arc<Catalog>) -> Vec<(String, String)> {
    let of_queries = QueryFunction::all(catalog).into_iter().map(|function| function.help());
    of_columns(catalog).map(|function| function.help()).chain(of_queries).collect()
}
