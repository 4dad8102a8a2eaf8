//! Adds plyscan's rules to a DataFusion session, and fixes the order in which they run.
//!
//! The check of dates must run before DataFusion's type coercion, and the rewrites after it.

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::{Analyzer, AnalyzerRule};

use super::context::rewrite_conditions;
use super::dates::DateCheck;
use super::shared_replay::SharedReplay;
use super::written_numbers::NumberPlanner;
use super::{
    counted_sets, grouped_text, in_subquery, known_position, overflow, simplifier_workarounds,
    subquery_values,
};

pub fn add(mut builder: SessionStateBuilder) -> SessionStateBuilder {
    builder.expr_planners().get_or_insert_default().insert(0, Arc::new(NumberPlanner));
    let mut analyzer_rules = Analyzer::new().rules;
    analyzer_rules.insert(0, Arc::new(DateCheck));
    analyzer_rules.push(Arc::new(Rewrites));
    builder.with_analyzer_rules(analyzer_rules).with_optimizer_rule(Arc::new(SharedReplay))
}

/// The analyzer rule that applies plyscan's rewrites to each plan node. It runs once the types are settled, and before
/// any optimisation.
#[derive(Debug)]
struct Rewrites;

impl AnalyzerRule for Rewrites {
    fn name(&self) -> &str {
        "plyscan_rewrites"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let rewrite = |node| -> Result<Transformed<LogicalPlan>> {
            subquery_values::check(&node)?;
            counted_sets::rewrite(node)?
                .transform_data(grouped_text::rewrite)?
                .transform_data(|node| rewrite_conditions(node, known_position::rewrite))?
                .transform_data(|node| rewrite_conditions(node, in_subquery::rewrite))?
                .transform_data(|node| rewrite_conditions(node, overflow::rewrite))?
                .transform_data(|node| rewrite_conditions(node, simplifier_workarounds::rewrite))
        };
        Ok(plan.transform_up_with_subqueries(rewrite)?.data)
    }
}
