//! Rewrites the filter `position_hash(board) = position_hash(board_from_fen('...'))` into a comparison of the two
//! boards.
//!
//! DataFusion would fold the right side into a number, from which the scan cannot tell the position.

use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, Operator, ScalarUDF};

use super::context::{NullContext, Surroundings};
use crate::functions::{call_of_columns, same_position};

pub fn rewrite(expr: SqlExpr, here: Surroundings<'_>) -> Result<Transformed<SqlExpr>> {
    if here.null_context != NullContext::Value
        && let SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = &expr
        && let Some(("position_hash", [one])) = call_of_columns(left)
        && let Some(("position_hash", [other])) = call_of_columns(right)
    {
        let is_constant =
            |board: &SqlExpr| matches!(call_of_columns(board), Some((_, [SqlExpr::Literal(..)])));
        for (board, constant) in [(one, other), (other, one)] {
            if is_constant(constant) {
                let same = ScalarUDF::from(same_position()).call(vec![board.clone(), constant.clone()]);
                return Ok(Transformed::yes(same));
            }
        }
    }
    Ok(Transformed::no(expr))
}
