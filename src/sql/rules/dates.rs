//! This module refuses a statement that compares a date with a number, or mixes the two in one column.
//!
//! DataFusion would take the 2020 of `date > 2020` for the 2,020th day after 1970. The check runs before
//! DataFusion casts the operands, as its casts cannot be told from those that the user wrote.

use arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::expr::{InList, InSubquery, SetComparison};
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Between, BinaryExpr, Expr as SqlExpr, ExprSchemable, LogicalPlan, Operator};

use crate::errors::{SqlError, into_datafusion};
use crate::pushdown::comparison_op;
use crate::walk::{for_each_expr, for_each_node};

/// The functions that cast their arguments, or the items of their lists, to one type.
const FUNCTIONS_OF_ONE_TYPE: [&str; 10] = [
    "coalesce",
    "nvl",
    "nullif",
    "greatest",
    "least",
    "make_array",
    "array_has",
    "array_has_any",
    "array_has_all",
    "array_remove",
];

/// Checks every node of a plan, and returns the plan as it is.
pub fn check(plan: LogicalPlan) -> Result<LogicalPlan> {
    for_each_node(&plan, &mut check_node)?;
    Ok(plan)
}

fn check_node(node: &LogicalPlan) -> Result<()> {
    match node {
        LogicalPlan::Join(join) => {
            for (left, right) in &join.on {
                let types = [left.get_type(join.left.schema()), right.get_type(join.right.schema())];
                check_types(types.into_iter().flatten())?;
            }
        }
        LogicalPlan::Union(union) => {
            for column in 0..union.schema.fields().len() {
                let fields = union.inputs.iter().filter_map(|input| input.schema().fields().get(column));
                check_types(fields.map(|field| field.data_type().clone()))?;
            }
        }
        _ => {}
    }
    let schema = merge_schema(&node.inputs());
    for_each_expr(node, &mut |expr| check_expr(expr, &schema))
}

fn check_expr(expr: &SqlExpr, schema: &DFSchema) -> Result<()> {
    // An operand without a type has another fault, which DataFusion will report.
    let type_of = |operand: &SqlExpr| operand.get_type(schema).ok();
    let check = |operands: Vec<&SqlExpr>| check_types(operands.into_iter().filter_map(type_of));
    match expr {
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) if is_comparison(*op) => check(vec![left, right]),
        SqlExpr::Between(Between { expr, low, high, .. }) => check(vec![expr, low, high]),
        SqlExpr::InList(InList { expr, list, .. }) => check(list.iter().chain([&**expr]).collect()),
        SqlExpr::InSubquery(InSubquery { expr, subquery, .. })
        | SqlExpr::SetComparison(SetComparison { expr, subquery, .. }) => {
            let column = subquery.subquery.schema().fields().first().map(|field| field.data_type().clone());
            check_types(type_of(expr).into_iter().chain(column))
        }
        SqlExpr::Case(case) => {
            let tests = case.when_then_expr.iter().map(|(test, _)| &**test);
            check(tests.chain(case.expr.as_deref()).collect())?;
            let results = case.when_then_expr.iter().map(|(_, result)| &**result);
            check(results.chain(case.else_expr.as_deref()).collect())
        }
        SqlExpr::ScalarFunction(call) if FUNCTIONS_OF_ONE_TYPE.contains(&call.name()) => {
            check(call.args.iter().collect())
        }
        _ => Ok(()),
    }
}

fn is_comparison(op: Operator) -> bool {
    comparison_op(op).is_some() || matches!(op, Operator::IsDistinctFrom | Operator::IsNotDistinctFrom)
}

/// Fails if the types include both a date or time and a number.
fn check_types(types: impl IntoIterator<Item = DataType>) -> Result<()> {
    let (mut has_date, mut has_number) = (false, false);
    let mut rows = Vec::new();
    for data_type in types {
        if let DataType::Struct(fields) = &data_type {
            rows.push(fields.clone());
        }
        let item_type = match &data_type {
            DataType::List(item) | DataType::LargeList(item) => item.data_type(),
            DataType::Dictionary(_, values) => values,
            other => other,
        };
        has_date |= item_type.is_temporal();
        has_number |= item_type.is_numeric();
    }
    // Rows such as `(date, round)` are compared field by field.
    for position in 0..rows.first().map_or(0, |fields| fields.len()) {
        let fields = rows.iter().filter_map(|fields| fields.get(position));
        check_types(fields.map(|field| field.data_type().clone()).collect::<Vec<_>>())?;
    }
    if has_date && has_number { Err(into_datafusion(SqlError::DateAgainstNumber)) } else { Ok(()) }
}
