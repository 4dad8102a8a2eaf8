//! This module finds the players' names that a statement asks for, so that SQL warns of them as a search does.

use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use plyscan_store::analysis::players::AskedNames;

use crate::functions::LiteralCall;
use crate::tables::corpus_table::CorpusTable;
use crate::tables::derived_table::DerivedTable;
use crate::walk::{for_each_expr, for_each_node};

/// Adds the names in the queries of the plan's table functions and scalar functions, also within its views.
pub fn add_names(plan: &LogicalPlan, names: &mut AskedNames) -> datafusion::error::Result<()> {
    for_each_node(plan, &mut |node| {
        if let LogicalPlan::TableScan(scan) = node
            && let Ok(table) = source_as_provider(&scan.source)
        {
            if let Some(source) = CorpusTable::source_of(&*table).or(DerivedTable::source_of(&*table)) {
                names.add(&source.filter);
            } else if let Some(view) = table.get_logical_plan() {
                add_names(&view, names)?;
            }
        }
        for_each_expr(node, &mut |expr| {
            if let Some(call) = LiteralCall::from_expr(expr) {
                names.add(&call.parsed.expr);
            }
            Ok(())
        })
    })
}
