//! Rewrites `0xFF` and `~x`, with which people write bitboards, into forms that DataFusion can plan.
//!
//! DataFusion alone takes `0xFF` for a string of bytes, and has no `~`. Here a hex literal is a bitboard:
//! an unsigned integer of 64 bits. `X'FF'` stays a string of bytes.

use datafusion::sql::sqlparser::ast::{CastKind, DataType, Expr, UnaryOperator, Value, ValueWithSpan};

use super::tree::function_call;
use crate::errors::SqlError;
use crate::functions::IntegerOperation;

/// Rewrites this expression, and not its operands.
pub fn rewrite(expr: &mut Expr) -> Result<(), SqlError> {
    if let Some(bits) = hex_literal(expr)? {
        *expr = Expr::Cast {
            kind: CastKind::Cast,
            expr: Box::new(number(bits)),
            data_type: DataType::BigIntUnsigned(None),
            array: false,
            format: None,
        };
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
