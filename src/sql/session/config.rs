//! Sets the options of DataFusion that every session needs for right answers, whether embedded or on a cluster.

use datafusion::prelude::SessionConfig;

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
