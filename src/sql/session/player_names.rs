//! This module finds the players' names that a statement asks for, so that SQL warns of them as a search does.

use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use plyscan_engine::language::Subtree;

use crate::catalog::Catalog;
use crate::tables::corpus_table::CorpusTable;
use crate::tables::derived_table::DerivedTable;
use crate::walk::for_each_node;

/// Notes the names in the queries of the plan's table functions, also within its views. A scalar function notes its names
/// itself, when it parses its arguments.
pub fn note_names(plan: &LogicalPlan, catalog: &Catalog) -> datafusion::error::Result<()> {
    for_each_node(plan, &mut |node| {
        if let LogicalPlan::TableScan(scan) = node
            && let Ok(table) = source_as_provider(&scan.source)
        {
            if let Some(source) = CorpusTable::source_of(&*table).or(DerivedTable::source_of(&*table)) {
                catalog.note_names(Subtree::Condition(&source.filter));
            } else if let Some(view) = table.get_logical_plan() {
                note_names(&view, catalog)?;
            }
        }
        Ok(())
    })
}
