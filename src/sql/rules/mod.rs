//! This module checks and rewrites logical plans. Most of the rules guard against DataFusion's wrong answers, and the
//! others save work.
//!
//! [`add`] installs them in order. `NumberPlanner` sees expressions as they are first planned, the check of dates runs
//! before type coercion, and most other rules run after it. `SharedReplay` and `TalliedScans` run in the optimiser, and
//! `GameWindows` on the physical plan. A rule that depends on whether NULL counts as false learns that from its
//! `NullContext`.

mod context;
mod counted_sets;
mod dates;
mod distinct_games;
mod game_windows;
pub mod ordered_windows;
mod overflow;
mod shared_replay;
mod shortcuts;
pub mod simplifier_workarounds;
mod subqueries;
mod tallied_scans;
mod written_numbers;

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::{Analyzer, AnalyzerRule};
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;

use self::context::rewrite_conditions;
use self::game_windows::GameWindows;
use self::shared_replay::SharedReplay;
use self::tallied_scans::TalliedScans;
use self::written_numbers::NumberPlanner;

pub fn add(mut builder: SessionStateBuilder) -> SessionStateBuilder {
    builder.expr_planners().get_or_insert_default().insert(0, Arc::new(NumberPlanner));
    let mut analyzer_rules = Analyzer::new().rules;
    analyzer_rules.insert(0, Arc::new(Rule { name: "plyscan_date_check", apply: dates::check }));
    analyzer_rules.push(Arc::new(Rule { name: "plyscan_rewrites", apply: rewrite }));
    analyzer_rules.push(Arc::new(Rule { name: "plyscan_distinct_games", apply: count_games_by_bitmap }));
    let mut physical_rules = PhysicalOptimizer::new().rules;
    physical_rules.insert(0, Arc::new(GameWindows));
    builder
        .with_analyzer_rules(analyzer_rules)
        .with_optimizer_rule(Arc::new(SharedReplay))
        .with_optimizer_rule(Arc::new(TalliedScans))
        .with_physical_optimizer_rules(physical_rules)
}

/// Applies plyscan's rewrites to each node of a plan. It runs once the types are settled, and before any optimisation.
fn rewrite(plan: LogicalPlan) -> Result<LogicalPlan> {
    let rewrite_node = |node| -> Result<Transformed<LogicalPlan>> {
        subqueries::refuse_as_value(&node)?;
        counted_sets::rewrite(node)?
            .transform_data(shortcuts::group_by_integer)?
            .transform_data(ordered_windows::rewrite)?
            .transform_data(|node| rewrite_conditions(node, shortcuts::compare_boards))?
            .transform_data(|node| rewrite_conditions(node, subqueries::keep_null_of_in))?
            .transform_data(|node| rewrite_conditions(node, overflow::rewrite))?
            .transform_data(|node| rewrite_conditions(node, simplifier_workarounds::rewrite))
    };
    Ok(plan.transform_up_with_subqueries(rewrite_node)?.data)
}

/// This runs after the other rewrites, as its arithmetic cannot overflow and needs none of their guards.
fn count_games_by_bitmap(plan: LogicalPlan) -> Result<LogicalPlan> {
    Ok(plan.transform_up_with_subqueries(distinct_games::rewrite)?.data)
}

/// A function on plans, as a rule of DataFusion's analyzer.
#[derive(Debug)]
struct Rule {
    name: &'static str,
    apply: fn(LogicalPlan) -> Result<LogicalPlan>,
}

impl AnalyzerRule for Rule {
    fn name(&self) -> &str {
        self.name
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        (self.apply)(plan)
    }
}
