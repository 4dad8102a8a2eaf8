//! This module bounds the batches of a statement by their bytes.
//!
//! DataFusion's operators gather a fixed number of rows, however wide those are. So a plan with wide rows
//! is given a smaller number, and a batch of the result that is still too large is handed on in slices.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, AsArray, OffsetSizeTrait, RecordBatch};
use arrow::datatypes::DataType;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::physical_expr::expressions::Literal;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::projection::ProjectionExec;
use plyscan_store::columns::BATCH_BYTES;

use crate::Result;
use crate::errors::{from_datafusion, into_datafusion};
use crate::tables::scan_exec::ScanExec;

/// Estimates how many of the plan's widest rows fit in a batch. The estimate counts the text that the plan reads from
/// the corpus, and the constants that it copies into each row.
pub fn fitting_rows(plan: &Arc<dyn ExecutionPlan>) -> Result<usize> {
    let (mut scanned_bytes, mut constant_bytes) = (1, 0);
    let visited = plan.apply(|node| {
        if let Some(scan) = node.downcast_ref::<ScanExec>() {
            scanned_bytes = scanned_bytes.max(scan.widest_row().map_err(into_datafusion)?);
        } else if let Some(projection) = node.downcast_ref::<ProjectionExec>() {
            for column in projection.expr() {
                column.expr.apply(|expr| {
                    if let Some(constant) = expr.downcast_ref::<Literal>() {
                        constant_bytes += variable_bytes(&constant.value().to_array()?, 0..1);
                    }
                    Ok(TreeNodeRecursion::Continue)
                })?;
            }
        }
        Ok(TreeNodeRecursion::Continue)
    });
    visited.map_err(from_datafusion)?;
    Ok(BATCH_BYTES.div_ceil(scanned_bytes + constant_bytes))
}

/// Halves a batch until each slice fits, or is a single row.
pub fn fitting_slices(batch: RecordBatch) -> Vec<RecordBatch> {
    let rows = batch.num_rows();
    let bytes: usize = batch.columns().iter().map(|column| variable_bytes(column, 0..rows)).sum();
    // The scan ends a batch with the row that takes it past the limit, and such a batch need not be cut.
    if rows <= 1 || bytes <= 2 * BATCH_BYTES {
        return vec![batch];
    }
    let mut slices = fitting_slices(batch.slice(0, rows / 2));
    slices.extend(fitting_slices(batch.slice(rows / 2, rows - rows / 2)));
    slices
}

/// Estimates the bytes of the texts and lists in some rows of a column. A value that several rows share counts once for
/// each row.
fn variable_bytes(column: &dyn Array, rows: Range<usize>) -> usize {
    let item_bytes = |items: &dyn Array, range: Range<usize>| {
        range.len() * items.data_type().primitive_width().unwrap_or(size_of::<u64>())
            + variable_bytes(items, range)
    };
    // The lowest 32 bits of a view are the length of its value.
    let view_bytes = |views: &[u128]| views.iter().map(|&view| view as u32 as usize).sum();
    match column.data_type() {
        DataType::Utf8 => between(column.as_string::<i32>().value_offsets(), rows).len(),
        DataType::LargeUtf8 => between(column.as_string::<i64>().value_offsets(), rows).len(),
        DataType::Binary => between(column.as_binary::<i32>().value_offsets(), rows).len(),
        DataType::LargeBinary => between(column.as_binary::<i64>().value_offsets(), rows).len(),
        DataType::Utf8View => view_bytes(&column.as_string_view().views()[rows]),
        DataType::BinaryView => view_bytes(&column.as_binary_view().views()[rows]),
        DataType::List(_) => {
            let lists = column.as_list::<i32>();
            item_bytes(lists.values(), between(lists.value_offsets(), rows))
        }
        DataType::LargeList(_) => {
            let lists = column.as_list::<i64>();
            item_bytes(lists.values(), between(lists.value_offsets(), rows))
        }
        DataType::Map(..) => {
            item_bytes(column.as_map().entries(), between(column.as_map().value_offsets(), rows))
        }
        DataType::Struct(_) => {
            column.as_struct().columns().iter().map(|field| variable_bytes(field, rows.clone())).sum()
        }
        DataType::Dictionary(..) => {
            let values = column.as_any_dictionary().values();
            rows.len() * variable_bytes(values, 0..values.len()).div_ceil(values.len().max(1))
        }
        _ => 0,
    }
}

/// Returns the range of the values that belong to `rows`, in an array with these offsets.
fn between<O: OffsetSizeTrait>(offsets: &[O], rows: Range<usize>) -> Range<usize> {
    offsets[rows.start].as_usize()..offsets[rows.end].as_usize()
}
