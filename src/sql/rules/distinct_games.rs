//! This module makes `count(DISTINCT game_id)` count the bits of a bitmap.
//!
//! DataFusion would keep a group for each game of each group. Games come with neighbouring ids, so one 64-bit word for
//! each 64 ids makes far fewer groups. The answer is the same for any integers in any order.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::bit_or;
use datafusion::logical_expr::{
    Aggregate, Expr as SqlExpr, ExprSchemable, LogicalPlan, Projection, ScalarUDF, cast, ident, lit, when,
};
use plyscan_engine::chess::Keyword;
use plyscan_store::columns::GameColumn;

use crate::functions;

const WORD_NUMBER: &str = "plyscan_word_number";
const WORD: &str = "plyscan_word";
const GAMES: &str = "plyscan_games";

pub fn rewrite(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    if let LogicalPlan::Aggregate(aggregate) = &node
        && !aggregate.group_expr.iter().any(|key| matches!(key, SqlExpr::GroupingSet(_)))
        && let [call] = &aggregate.aggr_expr[..]
        && let Some(id) = distinct_game_id(call)
        && id.get_type(aggregate.input.schema())? == DataType::Int64
    {
        return Ok(Transformed::yes(count_bits(aggregate, id)?));
    }
    Ok(Transformed::no(node))
}

/// Returns the argument of a plain `count(DISTINCT game_id)`.
fn distinct_game_id(call: &SqlExpr) -> Option<&SqlExpr> {
    let SqlExpr::AggregateFunction(call) = call else { return None };
    let parameters = &call.params;
    let is_plain = parameters.distinct && parameters.filter.is_none() && parameters.order_by.is_empty();
    match &parameters.args[..] {
        [id @ SqlExpr::Column(column)]
            if call.func.name() == "count" && is_plain && column.name == GameColumn::Id.name() =>
        {
            Some(id)
        }
        _ => None,
    }
}

/// Returns a plan with the columns of `aggregate`, whose only function counts the distinct values of `id`.
fn count_bits(aggregate: &Aggregate, id: &SqlExpr) -> Result<LogicalPlan> {
    let bit = lit(1_u64) << cast(id.clone() & lit(63_i64), DataType::UInt64);
    let mut keys = aggregate.group_expr.clone();
    keys.push((id.clone() >> lit(6_i64)).alias(WORD_NUMBER));
    let words = Aggregate::try_new(aggregate.input.clone(), keys, vec![bit_or(bit).alias(WORD)])?;

    let mut columns = aggregate.schema.columns();
    let result = columns.pop().expect("the aggregate has a function");
    let mut outputs: Vec<SqlExpr> = columns.into_iter().map(SqlExpr::Column).collect();
    let bits = cast(ScalarUDF::from(functions::popcount()).call(vec![ident(WORD)]), DataType::Int64);
    let total = functions::sum().call(vec![bits]).alias(GAMES);
    let totals = Aggregate::try_new(Arc::new(LogicalPlan::Aggregate(words)), outputs.clone(), vec![total])?;

    // The sum of no rows is NULL, and their count is 0.
    let games = when(ident(GAMES).is_not_null(), ident(GAMES)).otherwise(lit(0_i64))?;
    outputs.push(games.alias_qualified(result.relation, result.name));
    Ok(LogicalPlan::Projection(Projection::try_new(outputs, Arc::new(LogicalPlan::Aggregate(totals)))?))
}
