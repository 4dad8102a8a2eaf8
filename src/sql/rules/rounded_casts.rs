//! Makes a cast to an integer round, as in PostgreSQL. DataFusion would drop the fraction.

use arrow::datatypes::DataType;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::functions::math::expr_fn::round;
use datafusion::logical_expr::{Cast, Expr as SqlExpr, ExprSchemable, TryCast};

use super::context::Surroundings;

pub fn rewrite(mut expr: SqlExpr, here: Surroundings<'_>) -> Result<Transformed<SqlExpr>> {
    if let SqlExpr::Cast(Cast { expr: operand, field }) | SqlExpr::TryCast(TryCast { expr: operand, field }) =
        &mut expr
        && field.data_type().is_integer()
        && operand.get_type(here.schema).is_ok_and(|from| has_fraction(&from))
    {
        **operand = round(vec![std::mem::take(&mut **operand)]);
        return Ok(Transformed::yes(expr));
    }
    Ok(Transformed::no(expr))
}

fn has_fraction(number_type: &DataType) -> bool {
    match number_type {
        DataType::Float32 | DataType::Float64 => true,
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale)
        | DataType::Decimal256(_, scale) => *scale > 0,
        _ => false,
    }
}
