//! The order of the rules.

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::AnalyzerRule;

use super::context::rewrite_conditions;
use super::shared_replay::SharedReplay;
use super::{counted_sets, grouped_text, in_subquery, known_position, shield};

pub fn add(builder: SessionStateBuilder) -> SessionStateBuilder {
    builder.with_analyzer_rule(Arc::new(Rewrites)).with_optimizer_rule(Arc::new(SharedReplay))
}

/// Runs once the types are settled, and before any optimisation.
#[derive(Debug)]
struct Rewrites;

impl AnalyzerRule for Rewrites {
    fn name(&self) -> &str {
        "plyscan_rewrites"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let rewrite = |node| -> Result<Transformed<LogicalPlan>> {
            counted_sets::rewrite(node)?
                .transform_data(grouped_text::rewrite)?
                .transform_data(|node| rewrite_conditions(node, known_position::rewrite))?
                .transform_data(|node| rewrite_conditions(node, in_subquery::rewrite))?
                .transform_data(|node| rewrite_conditions(node, shield::rewrite))
        };
        Ok(plan.transform_up_with_subqueries(rewrite)?.data)
    }
}
