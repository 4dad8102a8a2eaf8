//! Rewrites the expressions of a plan node without renaming its columns, which the nodes above refer to.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::Result;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlan};

pub fn rewrite_keeping_names(
    node: LogicalPlan,
    mut rewrite: impl FnMut(SqlExpr) -> Result<Transformed<SqlExpr>>,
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
