//! This module guards the tests of a subquery, such as `EXISTS` and `IN`, where DataFusion would fail or give a wrong
//! answer.
//!
//! DataFusion runs such a test as a join, which has only two truth values and works only as a filter.

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::expr::{Exists, InSubquery};
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlan, LogicalPlanBuilder, Subquery, lit};

use super::context::{ExprContext, NullContext};
use super::simplifier_workarounds::as_written;
use crate::errors::{SqlError, into_datafusion};
use crate::walk::for_each_expr;

/// Refuses `EXISTS`, `IN`, `ANY` and `ALL` of a subquery where they are a value, and not a filter. DataFusion cannot run
/// them there, and would report an internal error.
pub fn refuse_as_value(node: &LogicalPlan) -> Result<()> {
    use LogicalPlan::{Aggregate, Distinct, Projection, Sort, Values, Window};
    if !matches!(node, Projection(_) | Aggregate(_) | Window(_) | Sort(_) | Distinct(_) | Values(_)) {
        return Ok(());
    }
    for_each_expr(node, &mut |expr| match expr {
        SqlExpr::Exists(_) | SqlExpr::InSubquery(_) | SqlExpr::SetComparison(_) => {
            Err(into_datafusion(SqlError::SubqueryTestAsValue))
        }
        _ => Ok(()),
    })
}

/// Gives `x IN (subquery)` its third truth value.
///
/// DataFusion answers it with a join that only says whether there is a match. Without a match the answer must be NULL,
/// and not false, if the subquery has a NULL, or if `x` is NULL and the subquery has any row.
pub fn keep_null_of_in(expr: SqlExpr, here: ExprContext<'_>) -> Result<Transformed<SqlExpr>> {
    let SqlExpr::InSubquery(test) = &expr else { return Ok(Transformed::no(expr)) };
    let (qualifier, field) = test.subquery.subquery.schema().qualified_field(0);
    let (value_may_be_null, rows_may_be_null) = (here.may_be_null(&test.expr), field.is_nullable());
    let null_counts = test.negated || here.null_context == NullContext::Value;
    if !null_counts || !(value_may_be_null || rows_may_be_null) {
        return Ok(Transformed::no(expr));
    }
    let mut is_unknown = lit(false);
    if rows_may_be_null {
        let is_null = SqlExpr::Column(Column::from((qualifier, field))).is_null();
        is_unknown = is_unknown.or(exists(&test.subquery, is_null)?);
    }
    if value_may_be_null {
        is_unknown = is_unknown.or(test.expr.clone().is_null().and(exists(&test.subquery, lit(true))?));
    }
    // The wrapper keeps the simplifier from merging a `NOT` back into the `IN`.
    let has_match = as_written(SqlExpr::InSubquery(InSubquery { negated: false, ..test.clone() }));
    let is_in = has_match.or(is_unknown.and(lit(ScalarValue::Boolean(None))));
    Ok(Transformed::yes(if test.negated { !is_in } else { is_in }))
}

/// Builds an `EXISTS` test for a row of the subquery that meets `condition`.
fn exists(subquery: &Subquery, condition: SqlExpr) -> Result<SqlExpr> {
    let mut plan = LogicalPlanBuilder::from(subquery.subquery.clone()).filter(condition)?;
    // Without a column to join on, every row would be compared with every other.
    if subquery.outer_ref_columns.is_empty() {
        plan = plan.limit(0, Some(1))?;
    }
    let subquery = Subquery { subquery: Arc::new(plan.build()?), ..subquery.clone() };
    Ok(SqlExpr::Exists(Exists { subquery, negated: false }))
}
