//! This module checks and adjusts expressions of numbers while DataFusion first plans them.
//!
//! Only then is an operator known as it was written, and only then can the type of a result still change.

use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::expr::{WindowFunction, WindowFunctionParams};
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr, RawWindowExpr};
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, ExprSchemable, Operator, cast};
use datafusion::sql::sqlparser::ast::BinaryOperator;

use crate::errors::{SqlError, into_datafusion};

/// The ranking window functions. DataFusion gives them the type `UInt64`, which is that of a bitboard.
const RANKS: [&str; 4] = ["row_number", "rank", "dense_rank", "ntile"];
/// The functions that count a list's elements. DataFusion gives them the type `UInt64`, although they are no bitboards.
const LIST_COUNTS: [&str; 4] = ["array_length", "array_ndims", "array_position", "cardinality"];

#[derive(Debug)]
pub struct NumberPlanner;

impl ExprPlanner for NumberPlanner {
    fn plan_binary_op(&self, expr: RawBinaryExpr, schema: &DFSchema) -> Result<PlannerResult<RawBinaryExpr>> {
        match expr.op {
            BinaryOperator::BitwiseXor => check_caret(&expr, schema)?,
            BinaryOperator::Plus => check_constants(&expr, Operator::Plus, schema)?,
            BinaryOperator::Minus => check_constants(&expr, Operator::Minus, schema)?,
            BinaryOperator::Multiply => check_constants(&expr, Operator::Multiply, schema)?,
            _ => {}
        }
        Ok(PlannerResult::Original(expr))
    }

    /// Makes ranks signed, so that the difference of two may be negative, and `rank ^ 2` is refused.
    fn plan_window(&self, window: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        if !RANKS.contains(&window.func_def.name()) {
            return Ok(PlannerResult::Original(window));
        }
        let params = WindowFunctionParams {
            args: window.args,
            partition_by: window.partition_by,
            order_by: window.order_by,
            window_frame: window.window_frame,
            filter: window.filter,
            null_treatment: window.null_treatment,
            distinct: window.distinct,
        };
        Ok(PlannerResult::Planned(cast(
            WindowFunction { fun: window.func_def, params }.into(),
            DataType::Int64,
        )))
    }
}

/// Refuses `^` unless an operand is a bitboard. DataFusion's `^` is XOR, but in PostgreSQL and DuckDB it is a power,
/// which is what `(a - b) ^ 2` usually means. The keyword `XOR` works on any integers.
fn check_caret(expr: &RawBinaryExpr, schema: &DFSchema) -> Result<()> {
    let types = [expr.left.get_type(schema)?, expr.right.get_type(schema)?];
    let is_count = |operand: &SqlExpr| matches!(operand, SqlExpr::ScalarFunction(call) if LIST_COUNTS.contains(&call.name()));
    if !types.contains(&DataType::UInt64) || is_count(&expr.left) || types.iter().any(DataType::is_floating) {
        return Err(into_datafusion(SqlError::CaretOnNumbers));
    }
    Ok(())
}

/// Reports an overflow in arithmetic on constants where there are no columns to refer to. The arguments of a table
/// function or of `EXECUTE` are computed before the overflow rule sees them.
fn check_constants(expr: &RawBinaryExpr, op: Operator, schema: &DFSchema) -> Result<()> {
    if schema.fields().is_empty() {
        folded(&expr.left, op, &expr.right)?;
    }
    Ok(())
}

/// Computes `left op right`, and fails on overflow. Returns `None` unless the whole is made of sums, differences or
/// products of integer literals.
fn folded(left: &SqlExpr, op: Operator, right: &SqlExpr) -> Result<Option<i64>, ArrowError> {
    let value = |operand: &SqlExpr| match operand {
        SqlExpr::Literal(ScalarValue::Int64(value), _) => Ok(*value),
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) => folded(left, *op, right),
        _ => Ok(None),
    };
    let (Some(left), Some(right)) = (value(left)?, value(right)?) else { return Ok(None) };
    let result = match op {
        Operator::Plus => left.checked_add(right),
        Operator::Minus => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        _ => return Ok(None),
    };
    result.map(Some).ok_or_else(|| ArrowError::ArithmeticOverflow(format!("{left} {op} {right}")))
}
