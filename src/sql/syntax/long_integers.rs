//! Makes an exact decimal of an integer literal that does not fit 64 bits. DataFusion would make it a float.

use arrow::datatypes::DECIMAL128_MAX_PRECISION;
use datafusion::sql::sqlparser::ast::{CastKind, DataType, ExactNumberInfo, Expr, UnaryOperator, Value};

use crate::errors::SqlError;

/// Rewrites this expression, and not its operands.
pub fn rewrite(expr: &mut Expr) -> Result<(), SqlError> {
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
    *expr = Expr::Cast {
        kind: CastKind::Cast,
        expr: Box::new(Expr::value(Value::SingleQuotedString(format!("{sign}{digits}")))),
        data_type: DataType::Decimal(ExactNumberInfo::Precision(digits.len() as u64)),
        array: false,
        format: None,
    };
    Ok(())
}
