//! This module walks the expressions of a plan node, and tells a rewrite at each whether NULL may be taken for false.
//!
//! A filter drops a row whether its condition is NULL or false, so some rewrites are valid or needed only inside or
//! outside a filter.

use datafusion::common::DFSchema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::Result;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Expr as SqlExpr, ExprSchemable, LogicalPlan, Operator};

use crate::walk::rewrite_keeping_names;

/// The position of an expression, as far as it decides whether NULL differs from false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NullContext {
    /// The expression is in a filter, under nothing but `AND`. A row passes only if it is true.
    Conjunct,
    /// The expression is in a filter, under nothing but `AND` and `OR`. NULL and false pass the same rows.
    Alternative,
    /// The expression is anywhere else, so all three truth values count.
    Value,
}

/// The facts that a rewrite knows about the position of an expression.
#[derive(Clone, Copy)]
pub struct ExprContext<'a> {
    pub null_context: NullContext,
    /// The operator of the parent expression, or `None` if there is no parent or it is not a binary operation.
    pub parent_operator: Option<Operator>,
    pub schema: &'a DFSchema,
}

impl ExprContext<'_> {
    /// Whether the expression may be NULL. It returns true when in doubt.
    pub fn may_be_null(&self, expr: &SqlExpr) -> bool {
        expr.nullable(self.schema).unwrap_or(true)
    }
}

type Rewrite = fn(SqlExpr, ExprContext<'_>) -> Result<Transformed<SqlExpr>>;

/// Applies `rewrite` to every expression of a node, from the leaves up. The node's columns keep their names.
pub fn rewrite_conditions(node: LogicalPlan, rewrite: Rewrite) -> Result<Transformed<LogicalPlan>> {
    let schema = merge_schema(&node.inputs());
    let filter = match &node {
        LogicalPlan::Filter(filter) => Some(filter.predicate.clone()),
        LogicalPlan::Join(join) => join.filter.clone(),
        _ => None,
    };
    rewrite_keeping_names(node, &mut |root| {
        let null_context =
            if filter.as_ref() == Some(&root) { NullContext::Conjunct } else { NullContext::Value };
        walk(root, ExprContext { null_context, parent_operator: None, schema: &schema }, rewrite)
    })
}

fn walk(expr: SqlExpr, here: ExprContext<'_>, rewrite: Rewrite) -> Result<Transformed<SqlExpr>> {
    let parent_operator = if let SqlExpr::BinaryExpr(binary) = &expr { Some(binary.op) } else { None };
    let null_context = match (here.null_context, parent_operator) {
        (null_context, Some(Operator::And)) => null_context,
        (NullContext::Conjunct | NullContext::Alternative, Some(Operator::Or)) => NullContext::Alternative,
        _ => NullContext::Value,
    };
    let below = ExprContext { null_context, parent_operator, ..here };
    expr.map_children(|child| walk(child, below, rewrite))?.transform_data(|expr| rewrite(expr, here))
}
