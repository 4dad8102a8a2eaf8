//! This module finds the players' names that a statement asks for, so that SQL warns of them as a search does.

use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use plyscan_engine::language::{Library, Query, Ranking, Subtree};
use plyscan_store::analysis::players::AskedNames;

use crate::functions::LiteralCall;
use crate::tables::corpus_table::CorpusTable;
use crate::tables::derived_table::DerivedTable;
use crate::walk::{for_each_expr, for_each_node};

/// Adds the names in the queries of the plan's table functions and scalar functions, also within its views.
pub fn add_names(
    plan: &LogicalPlan,
    library: &Library,
    names: &mut AskedNames,
) -> datafusion::error::Result<()> {
    for_each_node(plan, &mut |node| {
        if let LogicalPlan::TableScan(scan) = node
            && let Ok(table) = source_as_provider(&scan.source)
        {
            if let Some(source) = CorpusTable::source_of(&*table).or(DerivedTable::source_of(&*table)) {
                names.add(Subtree::Condition(&source.filter));
            } else if let Some(view) = table.get_logical_plan() {
                add_names(&view, library, names)?;
            }
        }
        for_each_expr(node, &mut |expr| {
            if let Some(call) = LiteralCall::from_expr(expr) {
                names.add(Subtree::Condition(&call.parsed.expr));
            } else if let Some(text) = expr.as_literal().and_then(|value| value.try_as_str()?) {
                add_names_of_text(text, library, names);
            }
            Ok(())
        })
    })
}

/// Adds the names in a literal that reads as a query or a number, as it may reach a function through a cast, a
/// parameter or a column.
fn add_names_of_text(text: &str, library: &Library, names: &mut AskedNames) {
    if !text.to_ascii_lowercase().contains("player") {
        return;
    }
    if let Ok(query) = Query::parse_with(text, library) {
        names.add(Subtree::Condition(&query.into_ply_expr()));
    } else if let Ok(ranking) = Ranking::parse_with(text, library) {
        names.add(Subtree::Number(&ranking.into_ply_number()));
    }
}
