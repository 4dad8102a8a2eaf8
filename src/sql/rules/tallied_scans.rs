//! This module makes an aggregate of `games` or `plies` read each distinct row once, with its count.
//!
//! Most columns have few values, so the scan can tally its rows before it builds them. Filters and projections between
//! the scan and the aggregate then run once for each distinct row, and `count`, `sum` and `avg` are weighted by the counts.
//! The rule applies only where the answer stays exactly the same: not to volatile functions, to sums of fractions, whose
//! rounding depends on their order, or to products that could overflow. It is a logical rule, so a cluster follows it too.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column as SqlColumn, DFSchema};
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::error::Result;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{
    Aggregate, Expr as SqlExpr, ExprSchemable, Filter, LogicalPlan, Projection, SubqueryAlias, TableScan,
    TableScanBuilder, cast, ident, lit, when,
};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};
use plyscan_store::columns::{Column, board};
use plyscan_store::scan::{COUNT_COLUMN, can_tally};

use super::overflow::magnitude_bits;
use crate::functions::{self, as_column_function};
use crate::pushdown::reaches_out;
use crate::tables::corpus_table::CorpusTable;
use crate::walk::for_each_expr;

/// The aggregates whose result does not depend on how often a row occurs.
const IGNORE_REPEATS: [&str; 7] =
    ["min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "approx_distinct"];
/// The functions that read nothing of a board but its material, which is all that a tally tells apart.
const OF_MATERIAL: [&str; 3] = ["material_signature", "material_diff", "plyscan_material_key"];
/// The most bits of an integer that is multiplied by a count. A morsel has at most 2^29 rows, so the product fits.
const MAX_FACTOR_BITS: u32 = 33;

#[derive(Debug)]
pub struct TalliedScans;

impl OptimizerRule for TalliedScans {
    fn name(&self) -> &str {
        "tallied_scans"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        if let LogicalPlan::Aggregate(aggregate) = &plan
            && let Some(input) = tallied(&aggregate.input)?
            && treats_equal_rows_alike(&plan, aggregate.input.schema())?
            && let Some(weighted) = weighted_aggregate(aggregate, input)?
        {
            return Ok(Transformed::yes(weighted));
        }
        Ok(Transformed::no(plan))
    }
}

/// Returns the same rows tallied, with their count as one more column, or `None` if they cannot be tallied.
fn tallied(plan: &LogicalPlan) -> Result<Option<Arc<LogicalPlan>>> {
    let plain_input = match plan {
        _ if plan.schema().has_column_with_unqualified_name(COUNT_COLUMN) => return Ok(None),
        LogicalPlan::TableScan(scan) => return Ok(tallied_scan(scan)?.map(Arc::new)),
        LogicalPlan::Filter(Filter { input, .. })
        | LogicalPlan::Projection(Projection { input, .. })
        | LogicalPlan::SubqueryAlias(SubqueryAlias { input, .. }) => input,
        _ => return Ok(None),
    };
    let Some(input) = tallied(plain_input)? else { return Ok(None) };
    if !treats_equal_rows_alike(plan, plain_input.schema())? {
        return Ok(None);
    }
    let mut expressions = plan.expressions();
    if let LogicalPlan::Projection(_) = plan {
        expressions.push(count_column(&input));
    }
    Ok(Some(Arc::new(plan.with_new_exprs(expressions, vec![Arc::unwrap_or_clone(input)])?)))
}

fn tallied_scan(scan: &TableScan) -> Result<Option<LogicalPlan>> {
    let Ok(table) = source_as_provider(&scan.source) else { return Ok(None) };
    let (Some(source), Some(projection)) = (CorpusTable::source_of(&*table), &scan.projection) else {
        return Ok(None);
    };
    // Rows without columns cost nothing to count.
    if source.is_tallied || projection.is_empty() || scan.fetch.is_some() {
        return Ok(None);
    }
    let all_columns = source.columns();
    let columns: Vec<Column> = projection.iter().map(|&index| all_columns[index]).collect();
    if !can_tally(source.kind, &columns) {
        return Ok(None);
    }
    let table = provider_as_source(CorpusTable::from_source(source.clone().tallied(true)));
    let scan = TableScanBuilder::new(scan.table_name.clone(), table)
        .with_projection(Some(projection.iter().copied().chain([all_columns.len()]).collect()))
        .with_filters(scan.filters.clone());
    Ok(Some(LogicalPlan::TableScan(scan.build()?)))
}

/// Returns the count of the rows of a tallied plan, which is its last column.
fn count_column(plan: &LogicalPlan) -> SqlExpr {
    let schema = plan.schema();
    SqlExpr::Column(SqlColumn::from(schema.qualified_field(schema.fields().len() - 1)))
}

/// Returns whether the expressions of a node give the same values for all rows that a tally takes as equal.
fn treats_equal_rows_alike(node: &LogicalPlan, input: &DFSchema) -> Result<bool> {
    let is_board = |expr: &SqlExpr| {
        matches!(expr, SqlExpr::Column(_)) && expr.get_type(input).is_ok_and(|found| found == board::TYPE)
    };
    let (mut needs_only_the_row, mut uses_of_boards, mut harmless_uses) = (true, 0, 0);
    for_each_expr(node, &mut |expr| {
        if expr.is_volatile_node() || reaches_out(expr) {
            needs_only_the_row = false;
        } else if is_board(expr) {
            uses_of_boards += 1;
        } else if let Some((name, [argument])) = as_column_function(expr)
            && OF_MATERIAL.contains(&name)
            && is_board(argument)
        {
            harmless_uses += 1;
        }
        Ok(())
    })?;
    // A board that is only handed on is checked where it is used.
    if let LogicalPlan::Projection(projection) = node {
        harmless_uses += projection.expr.iter().filter(|expr| is_board(without_alias(expr))).count();
    }
    Ok(needs_only_the_row && uses_of_boards == harmless_uses)
}

fn without_alias(expr: &SqlExpr) -> &SqlExpr {
    match expr {
        SqlExpr::Alias(alias) => without_alias(&alias.expr),
        _ => expr,
    }
}

/// Returns a plan with the columns of `aggregate` that reads the tallied `input`, or `None` if one of the aggregate's
/// functions cannot be weighted.
fn weighted_aggregate(aggregate: &Aggregate, input: Arc<LogicalPlan>) -> Result<Option<LogicalPlan>> {
    let mut calls = WeightedCalls { count: count_column(&input), schema: input.schema(), calls: Vec::new() };
    let columns = aggregate.schema.columns();
    let (keys, results) = columns.split_at(columns.len() - aggregate.aggr_expr.len());
    let mut outputs: Vec<SqlExpr> = keys.iter().cloned().map(SqlExpr::Column).collect();
    for (call, column) in aggregate.aggr_expr.iter().zip(results) {
        let SqlExpr::AggregateFunction(call) = without_alias(call) else { return Ok(None) };
        let Some(result) = calls.weighted(call)? else { return Ok(None) };
        outputs.push(result.alias_qualified(column.relation.clone(), &column.name));
    }
    let named = calls.calls.into_iter().enumerate().map(|(index, call)| call.alias(result_name(index)));
    let weighted = Aggregate::try_new(input, aggregate.group_expr.clone(), named.collect())?;
    let projection = Projection::try_new(outputs, Arc::new(LogicalPlan::Aggregate(weighted)))?;
    Ok(Some(LogicalPlan::Projection(projection)))
}

fn result_name(index: usize) -> String {
    format!("plyscan_aggregate_{index}")
}

/// The calls of aggregate functions that run on the tallied rows.
struct WeightedCalls<'a> {
    /// The column with the count of each row.
    count: SqlExpr,
    schema: &'a DFSchema,
    calls: Vec<SqlExpr>,
}

impl WeightedCalls<'_> {
    /// Adds the calls that `call` needs, and returns the expression that makes its result from theirs. Returns `None` if
    /// it cannot be weighted.
    fn weighted(&mut self, call: &AggregateFunction) -> Result<Option<SqlExpr>> {
        let (name, parameters) = (call.func.name(), &call.params);
        if !parameters.order_by.is_empty() {
            return Ok(None);
        }
        if IGNORE_REPEATS.contains(&name) || (parameters.distinct && ["count", "sum", "avg"].contains(&name))
        {
            return Ok(Some(self.add(call.clone())));
        }
        Ok(match (name, &parameters.args[..]) {
            ("count", _) => {
                let rows = self.known_rows(call)?;
                Some(when(rows.clone().is_not_null(), rows).otherwise(lit(0_i64))?)
            }
            ("sum", [value])
                if value.get_type(self.schema)? == DataType::Int64 && self.is_small(value)? =>
            {
                Some(self.sum(value.clone() * self.count.clone(), call))
            }
            // Floats add whole numbers exactly, in any order, until the sum passes 2^53.
            ("avg", [value @ SqlExpr::Cast(to_float)])
                if *to_float.field.data_type() == DataType::Float64 && self.is_small(&to_float.expr)? =>
            {
                let total = self.sum(value.clone() * cast(self.count.clone(), DataType::Float64), call);
                Some(total / cast(self.known_rows(call)?, DataType::Float64))
            }
            _ => None,
        })
    }

    /// Returns whether a value is a boolean, or an integer that can safely be multiplied by a count.
    fn is_small(&self, value: &SqlExpr) -> Result<bool> {
        let data_type = value.get_type(self.schema)?;
        Ok(data_type == DataType::Boolean
            || (data_type.is_integer() && magnitude_bits(value, self.schema)? <= MAX_FACTOR_BITS))
    }

    /// Returns the number of rows that `call` reads and in which none of its arguments is NULL. It is NULL in place of 0.
    fn known_rows(&mut self, call: &AggregateFunction) -> Result<SqlExpr> {
        let may_be_null = |argument: &&SqlExpr| argument.as_literal().is_none_or(|value| value.is_null());
        let tests =
            call.params.args.iter().filter(may_be_null).map(|argument| argument.clone().is_not_null());
        let count = match conjunction(tests) {
            Some(are_known) => when(are_known, self.count.clone()).end()?,
            None => self.count.clone(),
        };
        Ok(self.sum(count, call))
    }

    /// Returns the sum of a value over the rows that pass the `FILTER` of `call`.
    fn sum(&mut self, value: SqlExpr, call: &AggregateFunction) -> SqlExpr {
        let filter = call.params.filter.clone();
        self.add(AggregateFunction::new_udf(functions::sum(), vec![value], false, filter, Vec::new(), None))
    }

    /// Adds a call unless it is already there, and returns the column of its result.
    fn add(&mut self, call: AggregateFunction) -> SqlExpr {
        let call = SqlExpr::AggregateFunction(call);
        let index = self.calls.iter().position(|known| *known == call).unwrap_or(self.calls.len());
        if index == self.calls.len() {
            self.calls.push(call);
        }
        ident(result_name(index))
    }
}
