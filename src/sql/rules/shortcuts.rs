//! This module rewrites two common ways to ask about positions and moves into forms that run much faster.
//!
//! Neither rewrite changes the rows of a node or the names of its columns.

use datafusion::common::Column as SqlColumn;
use datafusion::common::tree_node::Transformed;
use datafusion::datasource::source_as_provider;
use datafusion::error::Result;
use datafusion::logical_expr::{
    Aggregate, BinaryExpr, Expr as SqlExpr, LogicalPlan, LogicalPlanBuilder, Operator, ScalarUDF,
};
use plyscan_store::columns::Column;

use super::context::{ExprContext, NullContext};
use crate::functions::{TextKey, as_column_function, same_position};
use crate::tables::corpus_table::CorpusTable;

/// Rewrites the filter `position_hash(board) = position_hash(board_from_fen('...'))` into a comparison of the two
/// boards. DataFusion would fold the right side into a number, from which the scan cannot tell the position.
pub fn compare_boards(expr: SqlExpr, here: ExprContext<'_>) -> Result<Transformed<SqlExpr>> {
    if here.null_context != NullContext::Value
        && let SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = &expr
        && let Some(("position_hash", [one])) = as_column_function(left)
        && let Some(("position_hash", [other])) = as_column_function(right)
    {
        let is_constant =
            |board: &SqlExpr| matches!(as_column_function(board), Some((_, [SqlExpr::Literal(..)])));
        for (board, constant) in [(one, other), (other, one)] {
            if is_constant(constant) {
                let same = ScalarUDF::from(same_position()).call(vec![board.clone(), constant.clone()]);
                return Ok(Transformed::yes(same));
            }
        }
    }
    Ok(Transformed::no(expr))
}

/// Makes a `GROUP BY` on a move's text or a material signature group by an integer instead, which is much faster. A
/// projection then turns the integer back into text, once for each group.
pub fn group_by_integer(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(aggregate) = &node else { return Ok(Transformed::no(node)) };
    let numbered = |key: &SqlExpr| match key {
        SqlExpr::Column(column) if is_move_text(column, &aggregate.input) => {
            Some((TextKey::for_moves(), key.clone()))
        }
        _ => match as_column_function(key)? {
            ("material_signature", [board]) => Some((TextKey::for_material(), board.clone())),
            _ => None,
        },
    };
    let found =
        aggregate.group_expr.iter().enumerate().find_map(|(index, key)| Some((index, numbered(key)?)));
    let has_sets = aggregate.group_expr.iter().any(|key| matches!(key, SqlExpr::GroupingSet(_)));
    let Some((index, (text_key, source))) = found.filter(|_| !has_sets) else {
        return Ok(Transformed::no(node));
    };

    let mut keys = aggregate.group_expr.clone();
    keys[index] = ScalarUDF::from(text_key.number).call(vec![source]);
    let by_number = Aggregate::try_new(aggregate.input.clone(), keys, aggregate.aggr_expr.clone())?;
    let mut columns: Vec<SqlExpr> = by_number.schema.columns().into_iter().map(SqlExpr::Column).collect();
    let (table, field) = aggregate.schema.qualified_field(index);
    let text = ScalarUDF::from(text_key.text).call(vec![columns[index].clone()]);
    columns[index] = text.alias_qualified(table.cloned(), field.name());
    Ok(Transformed::yes(
        LogicalPlanBuilder::from(LogicalPlan::Aggregate(by_number)).project(columns)?.build()?,
    ))
}

/// Whether the column is `san` or `uci` of a corpus. A column of that name from elsewhere may hold any text.
fn is_move_text(column: &SqlColumn, input: &LogicalPlan) -> bool {
    match input {
        LogicalPlan::Filter(filter) => is_move_text(column, &filter.input),
        LogicalPlan::SubqueryAlias(alias) => is_move_text(column, &alias.input),
        LogicalPlan::TableScan(scan) => {
            [Column::San.name(), Column::Uci.name()].contains(&column.name())
                && source_as_provider(&scan.source)
                    .is_ok_and(|table| CorpusTable::source_of(&*table).is_some())
        }
        _ => false,
    }
}
