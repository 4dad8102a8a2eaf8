//! This module replaces the operators on integers and decimals that could wrap around by functions that report an
//! overflow.
//!
//! It runs after the operands have been cast to one type. An operator stays if the types of its operands
//! show that it cannot overflow, so the usual `ply + 1` or `pawns >> 8` costs nothing.

use arrow::datatypes::{
    DECIMAL32_MAX_PRECISION, DECIMAL64_MAX_PRECISION, DECIMAL128_MAX_PRECISION, DECIMAL256_MAX_PRECISION,
    DataType,
};
use datafusion::common::tree_node::Transformed;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, ExprSchemable, Operator, lit};

use super::context::ExprContext;
use crate::functions::IntegerOperation;

pub fn rewrite(expr: SqlExpr, here: ExprContext<'_>) -> Result<Transformed<SqlExpr>> {
    let schema = here.schema;
    match expr {
        SqlExpr::Negative(operand) if operand.get_type(schema)?.is_signed_integer() => {
            let zero = ScalarValue::new_zero(&operand.get_type(schema)?)?;
            Ok(Transformed::yes(IntegerOperation::Subtract.call(vec![lit(zero), *operand])))
        }
        SqlExpr::BinaryExpr(BinaryExpr {
            left,
            op: op @ (Operator::BitwiseAnd | Operator::BitwiseOr | Operator::BitwiseXor),
            right,
        }) => {
            let (left, right) = (keeping_bits(*left, schema)?, keeping_bits(*right, schema)?);
            Ok(Transformed::yes(SqlExpr::BinaryExpr(BinaryExpr::new(Box::new(left), op, Box::new(right)))))
        }
        SqlExpr::BinaryExpr(binary) => match IntegerOperation::replacing(binary.op) {
            Some(operation) if may_overflow(&binary, schema)? => {
                Ok(Transformed::yes(if binary.right.get_type(schema)?.is_integer() {
                    operation.chained(*binary.left, *binary.right)
                } else {
                    operation.call(vec![*binary.left, *binary.right])
                }))
            }
            _ => Ok(Transformed::no(SqlExpr::BinaryExpr(binary))),
        },
        other => Ok(Transformed::no(other)),
    }
}

/// Replaces the cast of a signed operand to a bitboard by a conversion that keeps its bits. DataFusion adds such a cast
/// in `pawns & ~255`, and it fails if the operand is negative.
fn keeping_bits(operand: SqlExpr, schema: &DFSchema) -> Result<SqlExpr> {
    match operand {
        SqlExpr::Cast(cast)
            if *cast.field.data_type() == DataType::UInt64
                && cast.expr.get_type(schema)?.is_signed_integer() =>
        {
            Ok(IntegerOperation::ToBitboard.call(vec![*cast.expr]))
        }
        other => Ok(other),
    }
}

fn may_overflow(binary: &BinaryExpr, schema: &DFSchema) -> Result<bool> {
    let whole = SqlExpr::BinaryExpr(binary.clone());
    let result_type = whole.get_type(schema)?;
    if !result_type.is_integer() {
        // The type of a decimal grows with each operation, until it has the most digits that its bits can hold.
        return Ok(matches!(
            result_type,
            DataType::Decimal32(DECIMAL32_MAX_PRECISION, _)
                | DataType::Decimal64(DECIMAL64_MAX_PRECISION, _)
                | DataType::Decimal128(DECIMAL128_MAX_PRECISION, _)
                | DataType::Decimal256(DECIMAL256_MAX_PRECISION, _)
        ));
    }
    let has_small_count =
        constant(&binary.right).is_some_and(|count| (0..width(&result_type).into()).contains(&count));
    Ok(match binary.op {
        // Arrow checks the division of integers.
        Operator::Divide => false,
        Operator::BitwiseShiftRight => !has_small_count,
        Operator::BitwiseShiftLeft => !has_small_count || result_type != DataType::UInt64,
        _ => result_type.is_unsigned_integer() || magnitude_bits(&whole, schema)? >= width(&result_type) - 1,
    })
}

/// Returns the number of bits in an integer type.
fn width(integer_type: &DataType) -> u32 {
    8 * integer_type.primitive_width().unwrap_or(size_of::<u64>()) as u32
}

/// Returns the value of an integer literal, which may have been cast to another integer type.
fn constant(expr: &SqlExpr) -> Option<i64> {
    match expr {
        SqlExpr::Cast(cast) if cast.field.data_type().is_integer() => constant(&cast.expr),
        SqlExpr::Literal(value, _) if value.data_type().is_integer() => {
            i64::try_from(value.cast_to(&DataType::Int64).ok()?).ok()
        }
        _ => None,
    }
}

/// Returns a number n such that the exact value of this integer expression lies between -2^n and 2^n.
pub fn magnitude_bits(expr: &SqlExpr, schema: &DFSchema) -> Result<u32> {
    if let Some(value) = constant(expr) {
        return Ok(u64::BITS - value.unsigned_abs().leading_zeros());
    }
    let bits = |operand: &SqlExpr| magnitude_bits(operand, schema);
    match expr {
        SqlExpr::Cast(cast) if cast.expr.get_type(schema)?.is_integer() => bits(&cast.expr),
        SqlExpr::Cast(cast) if cast.expr.get_type(schema)? == DataType::Boolean => Ok(1),
        SqlExpr::Case(case) => {
            let mut results = case.when_then_expr.iter().map(|(_, result)| result).chain(&case.else_expr);
            results.try_fold(0, |most, result| Ok(bits(result)?.max(most)))
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Plus | Operator::Minus, right }) => {
            Ok(bits(left)?.max(bits(right)?) + 1)
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Multiply, right }) => {
            Ok(bits(left)? + bits(right)?)
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Divide | Operator::Modulo, .. }) => bits(left),
        _ => Ok(width(&expr.get_type(schema)?)),
    }
}
