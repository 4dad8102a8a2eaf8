//! Groups by a number instead of `material_signature(board)`, and spells it out once a group.

use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Aggregate, Expr as SqlExpr, LogicalPlan, LogicalPlanBuilder, ScalarUDF};

use crate::sql::functions::{call_of_columns, material_steps};

pub fn rewrite(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(aggregate) = &node else { return Ok(Transformed::no(node)) };
    let board_of = |key: &SqlExpr| match call_of_columns(key) {
        Some(("material_signature", [board])) => Some(board.clone()),
        _ => None,
    };
    let found =
        aggregate.group_expr.iter().enumerate().find_map(|(place, key)| Some((place, board_of(key)?)));
    let has_sets = aggregate.group_expr.iter().any(|key| matches!(key, SqlExpr::GroupingSet(_)));
    let Some((place, board)) = found.filter(|_| !has_sets) else { return Ok(Transformed::no(node)) };

    let [census, signature] = material_steps().map(ScalarUDF::from);
    let mut keys = aggregate.group_expr.clone();
    keys[place] = census.call(vec![board]);
    let by_number = Aggregate::try_new(aggregate.input.clone(), keys, aggregate.aggr_expr.clone())?;
    let mut columns: Vec<SqlExpr> = by_number.schema.columns().into_iter().map(SqlExpr::Column).collect();
    columns[place] = signature.call(vec![columns[place].clone()]).alias(aggregate.schema.field(place).name());
    Ok(Transformed::yes(
        LogicalPlanBuilder::from(LogicalPlan::Aggregate(by_number)).project(columns)?.build()?,
    ))
}
