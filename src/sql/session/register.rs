//! Adds plyscan's tables, functions and rules to a DataFusion session.

use std::sync::Arc;

use datafusion::catalog::streaming::StreamingTable;
use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::logical_expr::ScalarUDF;
use datafusion::prelude::SessionContext;
use plyscan_store::columns::{TableKind, annotations};
use plyscan_store::corpus::{Protected, Reject};
use plyscan_store::scan::Scan;

use super::catalog::Catalog;
use crate::errors::{SqlError, from_datafusion};
use crate::functions::ScalarFunctions;
use crate::tables::corpus_table::CorpusTable;
use crate::tables::derived_table::DerivedTable;
use crate::tables::provider::Provider;
use crate::tables::source::TableSource;
use crate::tables::streamed::Streamed;
use crate::tables::{graph_tables, read_plies, table_functions};
use crate::{Result, functions, rules};

const ANNOTATIONS: &str = "annotations";
const REJECTS: &str = "rejects";

/// Returns whether a user's table may not have this name. Of the built-in tables, only `annotations` can be replaced.
pub fn is_reserved_table(name: &str) -> bool {
    [REJECTS, TableKind::Games.name(), TableKind::Plies.name()].contains(&name)
}

/// Builds a session with plyscan's functions and rules. `builder` must already have DataFusion's own functions.
///
/// It also returns a warning for each of the user's definitions that replaces a function of plyscan's. A replaced
/// predicate gets none, as the library warns of that.
pub fn functions(
    catalog: &Arc<Catalog>,
    protected: &Protected,
    builder: SessionStateBuilder,
) -> Result<(SessionState, Vec<String>)> {
    let mut state = rules::add(builder).build();
    let ScalarFunctions { built_in: ours, defined } = ScalarFunctions::new(catalog);
    let mut warnings = Vec::new();
    for name in defined.iter().map(ScalarUDF::name) {
        if let Some(replaced) = ours.iter().find(|function| function.name() == name) {
            if !functions::is_predicate(replaced) {
                warnings
                    .push(format!("the definition {name} takes the place of the SQL function of that name"));
            }
        } else if state.scalar_functions().contains_key(name)
            || state.aggregate_functions().contains_key(name)
            || state.window_functions().contains_key(name)
        {
            return Err(SqlError::ShadowsStandardFunction(name.to_owned()).into());
        }
    }
    for function in ours.into_iter().chain(defined) {
        state.register_udf(Arc::new(function)).map_err(from_datafusion)?;
    }
    for function in functions::aggregates() {
        state.register_udaf(function).map_err(from_datafusion)?;
    }
    let table_functions = table_functions::all(catalog).into_iter().chain([read_plies::function(protected)]);
    for (name, function) in table_functions.chain(graph_tables::functions(catalog)) {
        state.register_udtf(&name, function);
    }
    Ok((state, warnings))
}

/// Registers the tables `rejects`, `annotations`, `games` and `plies`.
pub fn tables(catalog: &Arc<Catalog>, context: &SessionContext) -> Result<()> {
    let corpus = catalog.corpus.clone();
    let rejects = Arc::new(Streamed::new(Reject::schema(), move || Box::new(corpus.reject_batches())));
    let rejects = StreamingTable::try_new(Reject::schema(), vec![rejects]).map_err(from_datafusion)?;
    context.register_table(REJECTS, Arc::new(rejects)).map_err(from_datafusion)?;
    let annotations = DerivedTable {
        name: ANNOTATIONS,
        schema: annotations::schema(),
        games: TableSource::new(catalog.clone(), TableKind::Games, None)?,
        rows: Arc::new(Scan::annotations),
    };
    context.register_table(ANNOTATIONS, Arc::new(Provider(annotations))).map_err(from_datafusion)?;
    for kind in [TableKind::Games, TableKind::Plies] {
        let table = CorpusTable::provider(TableSource::new(catalog.clone(), kind, None)?);
        context.register_table(kind.name(), table).map_err(from_datafusion)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use plyscan_store::testing::compile_text;

    use super::*;

    /// Any other shared name would silently change what users' SQL means.
    #[test]
    fn only_position_is_both_ours_and_datafusions() {
        let (_folder, corpus) = compile_text("1. e4 *", &Default::default());
        let catalog = Arc::new(Catalog { corpus, library: Default::default(), weights: Default::default() });
        let state = SessionStateBuilder::new().with_default_features().build();
        let is_theirs =
            |name: &&str| state.udf(name).is_ok() || state.udaf(name).is_ok() || state.udwf(name).is_ok();
        let ours = ScalarFunctions::new(&catalog).built_in;
        assert_eq!(ours.iter().map(ScalarUDF::name).filter(is_theirs).collect::<Vec<_>>(), ["position"]);
    }
}
