//! Adapts a blocking iterator of batches to a partition of one of DataFusion's streaming tables.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use plyscan_store::columns::Batches;

use crate::errors::into_datafusion;

pub struct Streamed {
    schema: SchemaRef,
    /// The function that makes the iterator. It is called once for each execution.
    start: Box<dyn Fn() -> Batches + Send + Sync>,
}

impl Streamed {
    pub fn new(schema: SchemaRef, start: impl Fn() -> Batches + Send + Sync + 'static) -> Streamed {
        Streamed { schema, start: Box::new(start) }
    }
}

impl PartitionStream for Streamed {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = (self.start)().map(|batch| batch.map_err(into_datafusion));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}

impl fmt::Debug for Streamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schema.fmt(f)
    }
}
