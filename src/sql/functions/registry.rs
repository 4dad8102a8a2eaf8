//! Lists plyscan's scalar functions, for a session to register, for the servers of a cluster and for the help text.

use std::sync::Arc;

use datafusion::logical_expr::ScalarUDF;

use super::column_function::ColumnFunction;
use super::operators::IntegerOperation;
use super::query::QueryFunction;
use super::{boards, measures, numbers, play_order};
use crate::session::catalog::Catalog;

/// Returns the column functions that are the same in every session.
fn universal() -> impl Iterator<Item = ColumnFunction> {
    boards::all().into_iter().chain(measures::others())
}

/// Returns the functions that plyscan itself puts into plans. The nodes of a cluster look them up by name. A session
/// does not register them, so a statement cannot call them.
#[cfg(feature = "cluster")]
fn planner_functions() -> impl Iterator<Item = ScalarUDF> {
    use super::as_written::AS_WRITTEN;
    use super::operator_chain::OperatorChain;
    use super::text_key::TextKey;

    let column_helpers = TextKey::all_functions().chain([boards::same_position()]);
    let operators = IntegerOperation::ALL.map(ScalarUDF::from).into_iter().chain([OperatorChain.into()]);
    column_helpers
        .map(ScalarUDF::from)
        .chain([boards::board_from_columns(), AS_WRITTEN.clone()])
        .chain(operators)
}

fn column_functions(catalog: &Arc<Catalog>) -> impl Iterator<Item = ColumnFunction> {
    let power_functions = measures::power_functions(catalog.weights).into_iter();
    universal()
        .chain(power_functions.map(|function| function.belonging_to(catalog)))
        .chain(numbers::all(catalog))
        .chain([play_order::function(catalog)])
}

pub struct ScalarFunctions {
    pub built_in: Vec<ScalarUDF>,
    /// The functions for the definitions in the user's library.
    pub defined: Vec<ScalarUDF>,
}

impl ScalarFunctions {
    pub fn new(catalog: &Arc<Catalog>) -> ScalarFunctions {
        let (mut built_in, mut defined) = (Vec::new(), Vec::new());
        for function in QueryFunction::all(catalog) {
            let list = if function.is_builtin() { &mut built_in } else { &mut defined };
            list.push(ScalarUDF::from(function));
        }
        built_in.extend(column_functions(catalog).map(ScalarUDF::from));
        // The text `~x` is rewritten to a call by name, and users call `to_bitboard`.
        built_in.extend([IntegerOperation::BitwiseNot, IntegerOperation::ToBitboard].map(ScalarUDF::from));
        ScalarFunctions { built_in, defined }
    }
}

/// Whether the function calls a definition of the query language, either built in or the user's.
pub fn is_predicate(function: &ScalarUDF) -> bool {
    function.inner().downcast_ref::<QueryFunction>().is_some_and(|function| function.definition.is_some())
}

/// Returns the functions that a server can have before it knows any corpus.
#[cfg(feature = "cluster")]
pub fn without_catalog() -> impl Iterator<Item = ScalarUDF> {
    universal().map(ScalarUDF::from).chain(planner_functions())
}

/// Returns the usage and meaning of each function that users call.
pub fn help(catalog: &Arc<Catalog>) -> Vec<(String, String)> {
    let query_help = QueryFunction::all(catalog).into_iter().map(|function| function.help());
    column_functions(catalog).map(|function| function.help()).chain(query_help).collect()
}
