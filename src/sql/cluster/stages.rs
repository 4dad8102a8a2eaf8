//! This module rewrites the parts of a physical plan that are right in one process, but wrong once Ballista has cut the plan
//! into stages and tasks.

use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::physical_expr::expressions::lit;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_optimizer::projection_pushdown::ProjectionPushdown;
use datafusion::physical_plan::joins::NestedLoopJoinExec;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::{
    ExecutionPlan, ExecutionPlanProperties, Partitioning, replace_children_if_necessary,
};

type Rule = Arc<dyn PhysicalOptimizerRule + Send + Sync>;

/// Returns the scheduler's rules, given the usual ones. It leaves out the pushdown of projections, which takes from Ballista's
/// sort-merge joins the columns that their filters read.
pub fn physical_rules(usual: &[Rule]) -> Vec<Rule> {
    let sound = usual.iter().filter(|rule| rule.name() != ProjectionPushdown::new().name());
    sound.cloned().chain([Arc::new(FitToStages) as Rule]).collect()
}

/// This rule must run after all those that add or remove sorts and repartitions.
#[derive(Debug)]
struct FitToStages;

impl PhysicalOptimizerRule for FitToStages {
    fn name(&self) -> &str {
        "fit_to_stages"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(plan.transform_up(|node| sort_after_shuffle(node)?.transform_data(join_in_one_task))?.data)
    }
}

/// DataFusion can keep rows in order while it repartitions them. Ballista puts a shuffle in that place, which cannot.
fn sort_after_shuffle(node: Arc<dyn ExecutionPlan>) -> Result<Transformed<Arc<dyn ExecutionPlan>>> {
    if let Some(shuffle) = node.downcast_ref::<RepartitionExec>()
        && matches!(shuffle.partitioning(), Partitioning::Hash(..))
        && let Some(order) = node.output_ordering()
    {
        let unordered = RepartitionExec::try_new(shuffle.input().clone(), shuffle.partitioning().clone())?;
        let sort = SortExec::new(order.clone(), Arc::new(unordered)).with_preserve_partitioning(true);
        return Ok(Transformed::yes(Arc::new(sort)));
    }
    Ok(Transformed::no(node))
}

/// Some nested loop joins report on each row of their left side once they have seen all of the right side. With a task for each
/// partition of that, every task would report by itself. So the right side is shuffled into one partition. A mere merge of its
/// partitions would not do, as Ballista removes that.
fn join_in_one_task(node: Arc<dyn ExecutionPlan>) -> Result<Transformed<Arc<dyn ExecutionPlan>>> {
    use JoinType::{Full, Left, LeftAnti, LeftMark, LeftSemi};
    if let Some(join) = node.downcast_ref::<NestedLoopJoinExec>()
        && matches!(join.join_type(), Left | Full | LeftSemi | LeftAnti | LeftMark)
        && join.right().output_partitioning().partition_count() > 1
    {
        let right = RepartitionExec::try_new(join.right().clone(), Partitioning::Hash(vec![lit(0)], 1))?;
        let children = vec![join.left().clone(), Arc::new(right)];
        return Ok(Transformed::yes(replace_children_if_necessary(node, children)?));
    }
    Ok(Transformed::no(node))
}
