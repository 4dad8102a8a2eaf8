//! This module presents the plies Parquet files of a corpus as a table.
//!
//! The files are read from the corpus's memory maps, so every page is checked, no file is held open, and a writer that
//! replaces the corpus meanwhile does no harm.

use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use bytes::Bytes;
use datafusion::common::internal_datafusion_err;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::{FileScanConfigBuilder, ParquetFileReaderFactory, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::error::Result;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::logical_expr::{Expr as SqlExpr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;
use futures::future::{BoxFuture, FutureExt, ready};
use parquet::arrow::arrow_reader::ArrowReaderOptions;
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;
use plyscan_store::columns::PlyColumn;
use plyscan_store::corpus::{Corpus, PLIES, VerifiedBytes};

use super::provider::{PlannedTable, ScanArguments};
use crate::errors::into_datafusion;

#[derive(Clone, Debug)]
pub struct StoredPlies {
    pub corpus: Corpus,
    /// The indices of the segments to read, in ascending order. DataFusion gets each index as the name of a file.
    pub segment_indices: Arc<[usize]>,
}

impl PlannedTable for StoredPlies {
    fn schema(&self) -> SchemaRef {
        PlyColumn::stored_schema()
    }

    /// The table applies no filter itself. DataFusion still hands the filters to its Parquet reader, to skip row
    /// groups.
    fn pushdown(&self, _: &SqlExpr) -> TableProviderFilterPushDown {
        TableProviderFilterPushDown::Unsupported
    }

    fn plan(&self, arguments: ScanArguments<'_>) -> Result<Arc<dyn ExecutionPlan>> {
        let source =
            ParquetSource::new(self.schema()).with_parquet_file_reader_factory(Arc::new(self.clone()));
        let size = |index: usize| self.corpus.entries()[index].files.get(PLIES).copied().unwrap_or(0);
        let files =
            self.segment_indices.iter().map(|&index| PartitionedFile::new(index.to_string(), size(index)));
        let scan = FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(source))
            .with_file_group(files.collect())
            .with_projection_indices(arguments.projection.cloned())?
            .with_limit(arguments.limit);
        Ok(DataSourceExec::from_data_source(scan.build()))
    }
}

impl ParquetFileReaderFactory for StoredPlies {
    fn create_reader(
        &self,
        _: usize,
        file: PartitionedFile,
        _: Option<usize>,
        _: &ExecutionPlanMetricsSet,
    ) -> Result<Box<dyn AsyncFileReader + Send>> {
        let missing = || internal_datafusion_err!("the corpus has no file {}", file.path());
        let index = file.path().as_ref().parse().ok();
        let index = index.filter(|index| self.segment_indices.binary_search(index).is_ok());
        let segment = self.corpus.segment(index.ok_or_else(missing)?).map_err(into_datafusion)?;
        Ok(Box::new(MappedReader(segment.plies_file().ok_or_else(missing)?.clone())))
    }
}

struct MappedReader(VerifiedBytes);

impl AsyncFileReader for MappedReader {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, ParquetResult<Bytes>> {
        ready(self.0.get_bytes(range.start, range.end.saturating_sub(range.start) as usize)).boxed()
    }

    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, ParquetResult<Arc<ParquetMetaData>>> {
        ready(ParquetMetaDataReader::new().parse_and_finish(&self.0).map(Arc::new)).boxed()
    }
}
