//! This module makes `INTERSECT ALL` and `EXCEPT ALL` count equal rows.
//!
//! DataFusion plans them as joins in which one row on the right matches all equal rows on the left. This rule numbers
//! the copies of each row and joins on the number too, so that a row matches only one.

use std::sync::Arc;

use datafusion::common::NullEquality;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::functions_window::expr_fn::row_number;
use datafusion::logical_expr::{
    Expr as SqlExpr, ExprFunctionExt, Join, JoinType, LogicalPlan, LogicalPlanBuilder, ident,
};

const COPIES: [&str; 2] = ["plyscan_left_copy", "plyscan_right_copy"];

pub fn rewrite(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Join(join) = &node else { return Ok(Transformed::no(node)) };
    // Before optimisation, only `INTERSECT` and `EXCEPT` make such a join. Without ALL, its left input is distinct.
    let is_set_operation = matches!(join.join_type, JoinType::LeftSemi | JoinType::LeftAnti)
        && join.null_equality == NullEquality::NullEqualsNull;
    let is_numbered = join.left.schema().has_column_with_unqualified_name(COPIES[0]);
    if !is_set_operation || is_numbered || matches!(*join.left, LogicalPlan::Distinct(_)) {
        return Ok(Transformed::no(node));
    }
    let (left_keys, right_keys) = join.on.iter().cloned().unzip();
    let mut on = join.on.clone();
    on.push((ident(COPIES[0]), ident(COPIES[1])));
    let counted = Join::try_new(
        numbered(&join.left, left_keys, COPIES[0])?,
        numbered(&join.right, right_keys, COPIES[1])?,
        on,
        join.filter.clone(),
        join.join_type,
        join.join_constraint,
        join.null_equality,
        join.null_aware,
    )?;
    let columns = join.schema.columns().into_iter().map(SqlExpr::Column);
    Ok(Transformed::yes(LogicalPlanBuilder::from(LogicalPlan::Join(counted)).project(columns)?.build()?))
}

/// Adds a column `name` that numbers the rows with equal keys.
fn numbered(rows: &Arc<LogicalPlan>, keys: Vec<SqlExpr>, name: &str) -> Result<Arc<LogicalPlan>> {
    let copy = row_number().partition_by(keys).build()?.alias(name);
    Ok(Arc::new(LogicalPlanBuilder::from(rows.clone()).window([copy])?.build()?))
}
