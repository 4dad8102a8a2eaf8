//! This module hides from DataFusion's simplifier the expressions that it gets wrong.
//!
//! The simplifier's rules cannot be switched off one by one, but each matches a shape, and none looks through a
//! function. So those shapes are wrapped in `as_written(x)`, which is `x`, or spelt another way.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::interval_arithmetic::Interval;
use datafusion::logical_expr::utils::split_binary;
use datafusion::logical_expr::{
    BinaryExpr, ColumnarValue, Expr as SqlExpr, ExprSchemable, Operator, ReturnFieldArgs, ScalarFunctionArgs,
    ScalarUDF, ScalarUDFImpl, Signature, Volatility, lit,
};

use super::context::{ExprContext, NullContext};

pub fn rewrite(expr: SqlExpr, here: ExprContext<'_>) -> Result<Transformed<SqlExpr>> {
    Ok(match expr {
        // DataFusion cannot order a window by a negated function, so `as_written` is of no use here. The overflow rule
        // has already replaced the negation of integers, which the simplifier takes for the complement.
        SqlExpr::Negative(inner) if !is_value(&inner) && has_type(&inner, here, DataType::is_floating) => {
            // Subtracting from negative zero gives `-x` even where x is 0.
            let zero = ScalarValue::new_zero(&inner.get_type(here.schema)?)?.arithmetic_negate()?;
            Transformed::yes(lit(zero) - *inner)
        }
        // The simplifier cancels the two `a` of `a ^ b ^ a`, even where they are NULL.
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::BitwiseXor, right }) => {
            Transformed::yes(as_written(as_written(*left) ^ *right))
        }
        expr if loses_values(&expr, here) || merges_wrongly(&expr, here) => {
            Transformed::yes(as_written(expr))
        }
        expr => Transformed::no(expr),
    })
}

fn has_type(expr: &SqlExpr, here: ExprContext<'_>, test: fn(&DataType) -> bool) -> bool {
    expr.get_type(here.schema).is_ok_and(|data_type| test(&data_type))
}

/// Whether the expression is a literal other than NULL, which may be cast or negated.
fn is_value(expr: &SqlExpr) -> bool {
    match expr {
        SqlExpr::Literal(value, _) => !value.is_null(),
        SqlExpr::Cast(cast) => is_value(&cast.expr),
        SqlExpr::Negative(inner) => is_value(inner),
        _ => false,
    }
}

/// Whether the expression is a cast that the simplifier must not drop. It drops any cast that is compared with a
/// literal, also one that rounds or gives NULL.
fn loses_values(expr: &SqlExpr, here: ExprContext<'_>) -> bool {
    match expr {
        SqlExpr::TryCast(cast) => !is_value(&cast.expr),
        SqlExpr::Cast(cast) => {
            let may_round = |from: &DataType| from.is_decimal() || matches!(from, DataType::Timestamp(..));
            !is_value(&cast.expr) && has_type(&cast.expr, here, may_round)
        }
        _ => false,
    }
}

/// Whether the simplifier could merge this expression wrongly with another. It merges `IN` lists on one expression as
/// sets of distinct values, and makes an empty result true or false. That forgets NULL, and that two columns in the
/// lists may be equal. It first makes such lists of `a = 1 OR a = 2`.
fn merges_wrongly(expr: &SqlExpr, here: ExprContext<'_>) -> bool {
    match expr {
        SqlExpr::InList(test) => {
            let null_counts = match here.null_context {
                NullContext::Conjunct => false,
                NullContext::Alternative => test.negated,
                NullContext::Value => true,
            };
            !test.list.iter().all(is_value) || (null_counts && here.may_be_null(expr))
        }
        SqlExpr::BinaryExpr(BinaryExpr { op: Operator::Or, .. }) => {
            let is_equation =
                |term: &&SqlExpr| matches!(term, SqlExpr::BinaryExpr(BinaryExpr { op: Operator::Eq, .. }));
            here.null_context == NullContext::Value
                && here.parent_operator != Some(Operator::Or)
                && split_binary(expr, Operator::Or).iter().any(is_equation)
                && here.may_be_null(expr)
        }
        _ => false,
    }
}

pub static AS_WRITTEN: LazyLock<ScalarUDF> =
    LazyLock::new(|| AsWritten(Signature::any(1, Volatility::Immutable)).into());

/// Wraps an expression in a function that returns it unchanged, and that the simplifier cannot look through.
pub fn as_written(expr: SqlExpr) -> SqlExpr {
    AS_WRITTEN.call(vec![expr])
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct AsWritten(Signature);

impl ScalarUDFImpl for AsWritten {
    fn name(&self) -> &str {
        "as_written"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        Ok(given[0].clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        Ok(Arc::new(call.arg_fields[0].as_ref().clone().with_name(self.name())))
    }

    /// Passes on the range of the argument. Without a range, a window cannot be ordered by a function of the result.
    fn evaluate_bounds(&self, ranges: &[&Interval]) -> Result<Interval> {
        Ok(ranges[0].clone())
    }

    fn invoke_with_args(&self, mut call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        Ok(call.args.swap_remove(0))
    }
}
