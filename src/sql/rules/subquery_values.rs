//! Refuses `EXISTS`, `IN`, `ANY` and `ALL` of a subquery where they are a value, and not a filter.
//!
//! DataFusion cannot run them there, and would report an internal error.

use datafusion::common::tree_node::TreeNode;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlan};

use crate::errors::{SqlError, into_datafusion};

pub fn check(node: &LogicalPlan) -> Result<()> {
    use LogicalPlan::{Aggregate, Distinct, Projection, Sort, Values, Window};
    if !matches!(node, Projection(_) | Aggregate(_) | Window(_) | Sort(_) | Distinct(_) | Values(_)) {
        return Ok(());
    }
    let tests_a_subquery = |expr: &SqlExpr| {
        Ok(matches!(expr, SqlExpr::Exists(_) | SqlExpr::InSubquery(_) | SqlExpr::SetComparison(_)))
    };
    for root in node.expressions() {
        if root.exists(tests_a_subquery)? {
            return Err(into_datafusion(SqlError::SubqueryTestAsValue));
        }
    }
    Ok(())
}
