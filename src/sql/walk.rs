//! This module walks over DataFusion's logical plans and their expressions.
//!
//! DataFusion's own walks are generic over their closure, so each use would compile a large match over all kinds of node
//! again. These take the closure by reference, and are compiled once.

use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlan};

/// Visits each node of a plan and of its subqueries, until a visit fails.
pub fn for_each_node(plan: &LogicalPlan, visit: &mut dyn FnMut(&LogicalPlan) -> Result<()>) -> Result<()> {
    plan.apply_with_subqueries(|node| visit(node).map(|()| TreeNodeRecursion::Continue)).map(drop)
}

/// Visits each expression of one node, and all their operands, until a visit fails.
pub fn for_each_expr(node: &LogicalPlan, visit: &mut dyn FnMut(&SqlExpr) -> Result<()>) -> Result<()> {
    node.apply_expressions(|root| root.apply(|expr| visit(expr).map(|()| TreeNodeRecursion::Continue)))
        .map(drop)
}

/// Rewrites the expressions of a node without renaming its columns, which the nodes above refer to.
pub fn rewrite_keeping_names(
    node: LogicalPlan,
    rewrite: &mut dyn FnMut(SqlExpr) -> Result<Transformed<SqlExpr>>,
) -> Result<Transformed<LogicalPlan>> {
    let names = NamePreserver::new(&node);
    let mut rewrite_column = |column: SqlExpr| {
        let name = names.save(&column);
        Ok(rewrite(column)?.update_data(|column| name.restore(column)))
    };
    node.map_expressions(|root| match root {
        // Each term of ROLLUP, CUBE or GROUPING SETS is a column of its own.
        SqlExpr::GroupingSet(_) => root.map_children(&mut rewrite_column),
        _ => rewrite_column(root),
    })
}
