//! A table whose batches come from an iterator, in one partition.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;

type Batches = Box<dyn Iterator<Item = crate::Result<RecordBatch>> + Send>;

pub struct Streamed {
    schema: SchemaRef,
    start: Box<dyn Fn() -> Batches + Send + Sync>,
}

impl Streamed {
    pub fn table(
        schema: SchemaRef,
        start: impl Fn() -> Batches + Send + Sync + 'static,
    ) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(StreamingTable::try_new(
            schema.clone(),
            vec![Arc::new(Streamed { schema, start: Box::new(start) })],
        )?))
    }
}

impl PartitionStream for Streamed {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = (self.start)().map(|batch| Ok(batch?));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}

impl fmt::Debug for Streamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schema.fmt(f)
    }
}
