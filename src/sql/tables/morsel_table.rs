//! Presents the morsels (runs of consecutive games) of a scan as a table, with one row for each morsel.
//!
//! This table is the input of the scan operator, so that a cluster can distribute the morsels among its machines.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::datatypes::{DataType, Field, Schema, UInt32Type};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::physical_plan::ExecutionPlan;
use plyscan_store::corpus::MorselId;

/// Builds the table. The morsels go to the partitions in turn, so each partition keeps their ascending order.
pub fn plan(morsels: &[MorselId], partitions: usize) -> Result<Arc<dyn ExecutionPlan>> {
    let fields = ["segment", "first"].map(|name| Field::new(name, DataType::UInt32, false));
    let schema = Arc::new(Schema::new(fields.to_vec()));
    let partitions = partitions.min(morsels.len()).max(1);
    let partition_batches = |partition| {
        let column = |value: fn(&MorselId) -> u32| -> ArrayRef {
            Arc::new(UInt32Array::from_iter_values(
                morsels.iter().skip(partition).step_by(partitions).map(value),
            ))
        };
        let columns = vec![column(|morsel| morsel.segment), column(|morsel| morsel.first)];
        Ok(vec![RecordBatch::try_new(schema.clone(), columns)?])
    };
    let batches = (0..partitions).map(partition_batches).collect::<Result<Vec<_>>>()?;
    Ok(MemorySourceConfig::try_new_exec(&batches, schema, None)?)
}

/// Returns the morsels that a batch of the table lists.
pub fn read(batch: &RecordBatch) -> Vec<MorselId> {
    let column = |index: usize| {
        let values = batch.columns().get(index).and_then(|column| column.as_primitive_opt::<UInt32Type>());
        values.into_iter().flat_map(|values| values.values())
    };
    column(0).zip(column(1)).map(|(&segment, &first)| MorselId { segment, first }).collect()
}
