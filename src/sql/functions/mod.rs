//! This module defines plyscan's scalar and aggregate SQL functions. [`scalar_functions`] collects the scalar ones for
//! a session.
//!
//! A [`QueryFunction`] evaluates an expression of the query language, which it holds as a `ParsedCall`, on a board (a
//! position) or a score (the moves of a game). Most other functions that users call are a `ColumnFunction`, which wraps
//! a closure over Arrow columns. The rewrite rules put further functions into plans: [`IntegerOperation`] keeps answers
//! right, and [`ReplayOnce`] and [`TextKey`] save work.

mod aggregates;
mod argument_type;
mod boards;
mod column_function;
mod exact_sum;
mod game_accuracy;
mod imported;
mod measures;
mod numbers;
mod operators;
mod parsed_call;
mod play_order;
mod query;
mod tablebases;
mod text_key;

use std::sync::Arc;

use datafusion::logical_expr::ScalarUDF;

pub use self::aggregates::{aggregates, sum};
pub use self::boards::{SAME_POSITION, board_from_columns, popcount, position_hash, same_position};
pub use self::column_function::{ColumnFunction, as_column_function};
pub use self::operators::IntegerOperation;
pub use self::parsed_call::{Answer, ReplayOnce};
pub use self::query::{LiteralCall, QueryFunction};
pub use self::text_key::TextKey;
use crate::catalog::Catalog;

/// Returns the column functions that are the same in every session.
fn universal() -> impl Iterator<Item = ColumnFunction> {
    boards::all().into_iter().chain(measures::unweighted_functions())
}

fn column_functions(catalog: &Arc<Catalog>) -> impl Iterator<Item = ColumnFunction> {
    let power_functions = measures::power_functions(catalog.weights).into_iter();
    let with_catalog = power_functions
        .chain(numbers::all(catalog))
        .chain(game_accuracy::all(catalog))
        .chain(tablebases::all(catalog))
        .chain([play_order::function(catalog)]);
    universal().chain(with_catalog.map(|function| function.belonging_to(catalog)))
}

/// Returns plyscan's own scalar functions, and then those for the definitions in the user's library.
pub fn scalar_functions(catalog: &Arc<Catalog>) -> [Vec<ScalarUDF>; 2] {
    let (mut built_in, mut defined) = (Vec::new(), Vec::new());
    for function in QueryFunction::all(catalog) {
        let list = if function.is_builtin() { &mut built_in } else { &mut defined };
        list.push(ScalarUDF::from(function));
    }
    built_in.extend(column_functions(catalog).map(ScalarUDF::from));
    // The text `~x` is rewritten to a call by name, and users call `to_bitboard`.
    built_in.extend([IntegerOperation::BitwiseNot, IntegerOperation::ToBitboard].map(ScalarUDF::from));
    [built_in, defined]
}

/// Whether the function calls a definition of the query language, either built in or the user's.
pub fn is_predicate(function: &ScalarUDF) -> bool {
    function.inner().downcast_ref::<QueryFunction>().is_some_and(|function| function.definition.is_some())
}

/// Returns the functions that a node of a cluster can have before it knows any corpus. They include those that only the
/// planner puts into plans, which a session does not register, so that no statement can call them.
#[cfg(feature = "cluster")]
pub fn without_catalog() -> impl Iterator<Item = ScalarUDF> {
    use plyscan_engine::chess::Keyword;

    let text_keys =
        [TextKey::for_material(), TextKey::for_moves()].into_iter().flat_map(|key| [key.number, key.text]);
    let on_columns = universal().chain(text_keys).chain([same_position()]).map(ScalarUDF::from);
    let operations = IntegerOperation::ALL.iter().map(|&(operation, _)| ScalarUDF::from(operation));
    on_columns.chain(operations).chain([board_from_columns()])
}

/// Returns the usage and meaning of each function that users call.
pub fn help(catalog: &Arc<Catalog>) -> Vec<(String, String)> {
    let query_help = QueryFunction::all(catalog).into_iter().map(|function| function.help());
    column_functions(catalog).map(|function| function.help()).chain(query_help).collect()
}
