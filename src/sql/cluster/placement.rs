//! This module chooses whether a plan runs on the cluster or on the client.

use datafusion::datasource::listing::ListingTable;
use datafusion::datasource::source_as_provider;
use datafusion::execution::SessionState;
use datafusion::logical_expr::{LogicalPlan, TableScan};

use super::windows::runs_wrongly;
use crate::session::planner::Placement;
use crate::tables::corpus_table::CorpusTable;
use crate::walk::for_each_node;

/// A plan runs on the cluster if, once it is optimised, it scans at least one table and has no part that the cluster cannot
/// run. `shares_disk` says whether the nodes see the client's files.
pub fn placement(plan: &LogicalPlan, cluster: &SessionState, shares_disk: bool) -> Placement {
    // The client meets the same error when it plans the query, and reports it then.
    let Ok(plan) = cluster.optimize(plan) else { return Placement::Client(None) };
    let (mut scans, mut first_obstacle) = (false, None);
    let _ = for_each_node(&plan, &mut |node| {
        scans |= matches!(node, LogicalPlan::TableScan(_));
        if first_obstacle.is_none() {
            first_obstacle = obstacle(node, shares_disk);
        }
        Ok(())
    });
    match first_obstacle {
        _ if !scans => Placement::Client(None),
        Some(task) => {
            Placement::Client(Some(format!("this query runs on this machine, as the cluster cannot {task}")))
        }
        None => Placement::Cluster(Box::new(cluster.clone())),
    }
}

/// If the cluster cannot run a node, returns the words that follow "the cluster cannot".
fn obstacle(node: &LogicalPlan, shares_disk: bool) -> Option<String> {
    match node {
        LogicalPlan::TableScan(scan) if !is_shared(scan, shares_disk) => {
            Some(format!("read {}", scan.table_name.table()))
        }
        LogicalPlan::Window(window) if window.window_expr.iter().any(runs_wrongly) => {
            Some("run a window function with FILTER or IGNORE NULLS, nor one that makes a list".to_owned())
        }
        // DataFusion sends such a node without its columns.
        LogicalPlan::EmptyRelation(empty) if !empty.schema.fields().is_empty() => {
            Some("run a query with a part that is known to have no rows".to_owned())
        }
        _ => None,
    }
}

/// Returns whether every node can read the table of a scan.
fn is_shared(scan: &TableScan, shares_disk: bool) -> bool {
    source_as_provider(&scan.source).is_ok_and(|table| match CorpusTable::source_of(&*table) {
        Some(source) => source.sample.keeps_all() && source.training_columns.is_empty(),
        None => shares_disk && table.is::<ListingTable>(),
    })
}
