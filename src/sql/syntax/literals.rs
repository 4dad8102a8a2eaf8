//! This module rewrites the ways to write a number that DataFusion would misread into forms that it can plan.
//!
//! Each function rewrites one expression and not its operands, as the walk over a statement calls it for each.

use arrow::datatypes::DECIMAL128_MAX_PRECISION;
use datafusion::sql::sqlparser::ast::{
    CastKind, DataType, ExactNumberInfo, Expr, UnaryOperator, Value, ValueWithSpan,
};
use plyscan_engine::chess::Keyword;

use super::tree::function_call;
use crate::errors::SqlError;
use crate::functions::IntegerOperation;

/// Makes an exact decimal of an integer literal that does not fit 64 bits. DataFusion would make it a float.
pub fn rewrite_long_integer(expr: &mut Expr) -> Result<(), SqlError> {
    let (sign, literal) = match &*expr {
        Expr::UnaryOp { op: UnaryOperator::Minus, expr: operand } => ("-", &**operand),
        other => ("", other),
    };
    let Expr::Value(literal) = literal else { return Ok(()) };
    let Value::Number(written, _) = &literal.value else { return Ok(()) };
    let digits = written.replace('_', "");
    let number = format!("{sign}{digits}");
    let is_integer = digits.bytes().all(|byte| byte.is_ascii_digit());
    if !is_integer || number.parse::<i64>().is_ok() || number.parse::<u64>().is_ok() {
        return Ok(());
    }
    let digits = digits.trim_start_matches('0');
    if digits.len() > DECIMAL128_MAX_PRECISION.into() {
        return Err(SqlError::LongInteger(digits.len()));
    }
    let text = Expr::value(Value::SingleQuotedString(format!("{sign}{digits}")));
    *expr = cast(text, DataType::Decimal(ExactNumberInfo::Precision(digits.len() as u64)));
    Ok(())
}

/// Rewrites `0xFF` and `~x`, with which people write bitboards. DataFusion alone takes `0xFF` for a string of bytes, and
/// has no `~`. Here a hex literal is an unsigned integer of 64 bits, while `X'FF'` stays a string of bytes.
pub fn rewrite_bitboard(expr: &mut Expr) -> Result<(), SqlError> {
    if let Some(bits) = hex_literal(expr)? {
        *expr = cast(number(bits), DataType::BigIntUnsigned(None));
    } else if let Expr::UnaryOp { op: UnaryOperator::Minus, expr: operand } = expr {
        // A bitboard has no negative, so `-0x10` is a plain number.
        if let Some(bits) = hex_literal(operand)? {
            **operand = number(bits);
        }
    } else if let Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr: operand } = expr {
        let operand = std::mem::replace(&mut **operand, Expr::value(Value::Null));
        *expr = function_call(IntegerOperation::BitwiseNot.name(), vec![operand]);
    }
    Ok(())
}

fn cast(expr: Expr, data_type: DataType) -> Expr {
    Expr::Cast { kind: CastKind::Cast, expr: Box::new(expr), data_type, array: false, format: None }
}

fn number(value: u64) -> Expr {
    Expr::value(Value::Number(value.to_string(), false))
}

/// Returns the value of a literal such as `0xFF`, or `None` for any other expression.
fn hex_literal(expr: &Expr) -> Result<Option<u64>, SqlError> {
    let Expr::Value(ValueWithSpan { value: Value::HexStringLiteral(digits), span }) = expr else {
        return Ok(None);
    };
    // The parser gives `0xFF` and `X'FF'` the same value. Only their lengths in the text differ.
    if span.start.column + ("0x".len() + digits.len()) as u64 != span.end.column {
        return Ok(None);
    }
    match u64::from_str_radix(&digits.replace('_', ""), 16) {
        Ok(bits) => Ok(Some(bits)),
        Err(_) => Err(SqlError::HexLiteral),
    }
}
