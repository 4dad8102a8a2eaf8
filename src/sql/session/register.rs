//! This module adds plyscan's options, tables, functions and rules to a DataFusion session.
//!
//! A session on this machine and the nodes of a cluster are set up by the same functions, so they give the same answers.

use std::sync::Arc;

use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::logical_expr::ScalarUDF;
use datafusion::prelude::{SessionConfig, SessionContext};
use plyscan_store::columns::{TableKind, annotations};
use plyscan_store::corpus::{ProtectedPaths, Reject};
use plyscan_store::scan::Scan;

use crate::catalog::Catalog;
use crate::errors::{SqlError, from_datafusion};
use crate::tables::corpus_table::CorpusTable;
use crate::tables::derived_table::DerivedTable;
use crate::tables::provider::table_of_batches;
use crate::tables::{read_plies, table_functions};
use crate::{Result, functions, rules};

const ANNOTATIONS: &str = "annotations";
const REJECTS: &str = "rejects";

/// Returns whether a user's table may not have this name. Of the built-in tables, only `annotations`, `moves` and `nodes`
/// can be replaced.
pub fn is_reserved_table(name: &str) -> bool {
    [REJECTS, TableKind::Games.name(), TableKind::Plies.name()].contains(&name)
}

/// Switches off the optimisations that give wrong answers, and a check that refuses sound queries.
pub fn without_unsound_rules(mut config: SessionConfig) -> SessionConfig {
    // This filter drops the rows that cannot improve a `min` or `max` of a column, though another
    // aggregate of the same SELECT still needs them (apache/datafusion#24816).
    config.options_mut().optimizer.enable_aggregate_dynamic_filter_pushdown = false;
    // This check refuses an aggregate that has `x IS TRUE` twice, as DataFusion's logical and physical plans
    // disagree on whether that may be NULL. It never is.
    config.options_mut().execution.skip_physical_aggregate_schema_check = true;
    config
}

/// Builds a session with plyscan's functions and rules. `builder` must already have DataFusion's own functions.
///
/// It also returns a warning for each of the user's definitions that replaces a function of plyscan's. A replaced
/// predicate gets none, as the library warns of that.
pub fn functions(
    catalog: &Arc<Catalog>,
    protected: &ProtectedPaths,
    builder: SessionStateBuilder,
) -> Result<(SessionState, Vec<String>)> {
    let mut state = rules::add(builder).build();
    let [ours, defined] = functions::scalar_functions(catalog);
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
    for function in table_functions::all(catalog).into_iter().chain([read_plies::function(protected)]) {
        state.register_udtf(&function.name.clone(), Arc::new(function));
    }
    Ok((state, warnings))
}

/// Registers the tables `rejects`, `annotations`, `games`, `plies`, `moves` and `nodes`.
pub fn tables(catalog: &Arc<Catalog>, context: &SessionContext) -> datafusion::error::Result<()> {
    let corpus = catalog.corpus.clone();
    let rejects = table_of_batches(Reject::schema(), move || Box::new(corpus.reject_batches()))?;
    context.register_table(REJECTS, rejects)?;
    let annotations = DerivedTable::open(catalog, None, annotations::schema(), Scan::annotations)?;
    context.register_table(ANNOTATIONS, annotations)?;
    for kind in [TableKind::Games, TableKind::Plies, TableKind::Moves, TableKind::Nodes] {
        context.register_table(kind.name(), CorpusTable::open(catalog, kind, None)?)?;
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
        let catalog = Arc::new(Catalog::new(corpus, Default::default(), Default::default()));
        let state = SessionStateBuilder::new().with_default_features().build();
        let is_theirs =
            |name: &&str| state.udf(name).is_ok() || state.udaf(name).is_ok() || state.udwf(name).is_ok();
        let [ours, _] = functions::scalar_functions(&catalog);
        assert_eq!(ours.iter().map(ScalarUDF::name).filter(is_theirs).collect::<Vec<_>>(), ["position"]);
    }
}
