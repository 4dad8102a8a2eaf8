//! The settings of DataFusion that hold in every session, embedded and on a cluster.

use datafusion::prelude::SessionConfig;

/// Switches off the optimisations that give wrong answers.
pub fn without_unsound_rules(mut config: SessionConfig) -> SessionConfig {
    // This filter drops the rows that cannot improve a `min` or `max` of a column, though another
    // aggregate of the same SELECT still needs them (apache/datafusion#24816).
    config.options_mut().optimizer.enable_aggregate_dynamic_filter_pushdown = false;
    config
}
