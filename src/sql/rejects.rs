//! The table `rejects`.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;

use crate::corpus::{Corpus, Reject};

pub fn table(corpus: &Corpus) -> Result<Arc<dyn TableProvider>> {
    let rejects = Rejects { corpus: corpus.clone(), schema: Reject::schema() };
    Ok(Arc::new(StreamingTable::try_new(Reject::schema(), vec![Arc::new(rejects)])?))
}

#[derive(Debug)]
struct Rejects {
    corpus: Corpus,
    schema: SchemaRef,
}

impl PartitionStream for Rejects {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = self.corpus.reject_batches().map(|batch| Ok(batch?));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}
