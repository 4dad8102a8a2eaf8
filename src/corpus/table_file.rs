//! A Parquet file of a segment.

use std::ops::Range;
use std::sync::OnceLock;

use arrow::array::{ArrayRef, RecordBatchReader};
use arrow::compute::concat_batches;
use arrow::datatypes::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
    RowSelection,
};

use parquet::file::metadata::RowGroupMetaData;

use super::checked::Checked;
use crate::Result;
use crate::columns::BATCH_ROWS;

type ReaderBuilder = ParquetRecordBatchReaderBuilder<Checked>;

pub struct TableFile {
    pub file: Checked,
    schema: fn() -> SchemaRef,
    /// Read on first use: most searches never need it.
    metadata: OnceLock<ArrowReaderMetadata>,
}

impl TableFile {
    pub fn new(file: Checked, schema: fn() -> SchemaRef) -> TableFile {
        TableFile { file, schema, metadata: OnceLock::new() }
    }

    pub fn schema(&self) -> SchemaRef {
        (self.schema)()
    }

    pub fn metadata(&self) -> Result<&ArrowReaderMetadata> {
        if let Some(metadata) = self.metadata.get() {
            return Ok(metadata);
        }
        let loaded = ArrowReaderMetadata::load(&self.file, ArrowReaderOptions::new())?;
        if loaded.schema().fields() != self.schema().fields() {
            return Err(self.file.damaged("its columns are not those of the format"));
        }
        Ok(self.metadata.get_or_init(|| loaded))
    }

    pub fn rows(&self) -> Result<u64> {
        Ok(self.metadata()?.metadata().file_metadata().num_rows() as u64)
    }

    /// The row after each row group.
    pub fn group_ends(&self) -> Result<Vec<usize>> {
        let mut end = 0usize;
        let groups = self.metadata()?.metadata().row_groups().iter();
        Ok(groups
            .map(|group| {
                end = end.saturating_add(group.num_rows() as usize);
                end
            })
            .collect())
    }

    /// The bytes of text in a row, on average, in the row group where that is most.
    pub fn widest_rows(&self) -> Result<usize> {
        let width = |group: &RowGroupMetaData| {
            let texts = group.columns().iter().filter_map(|column| column.unencoded_byte_array_data_bytes());
            texts.fold(0, i64::saturating_add) / group.num_rows().max(1)
        };
        Ok(self.metadata()?.metadata().row_groups().iter().map(width).max().unwrap_or(0) as usize)
    }

    fn builder(&self) -> Result<ReaderBuilder> {
        Ok(ReaderBuilder::new_with_metadata(self.file.clone(), self.metadata()?.clone())
            .with_batch_size(BATCH_ROWS))
    }

    pub fn read_all(&self) -> Result<ParquetRecordBatchReader> {
        Ok(self.builder()?.build()?)
    }

    /// The first column of a row group.
    pub fn read_ids(&self, group: usize) -> Result<ParquetRecordBatchReader> {
        Ok(only_column(self.builder()?, 0).with_row_groups(vec![group]).build()?)
    }

    pub fn read_range(&self, rows: Range<usize>) -> Result<ParquetRecordBatchReader> {
        Ok(self.selecting(&[rows])?.build()?)
    }

    /// One column of some rows, which rise.
    pub fn read_column(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<ArrayRef> {
        let rows: Vec<Range<usize>> = rows.map(|row| row..row + 1).collect();
        let reader = only_column(self.selecting(&rows)?, column).build()?;
        let batch = concat_batches(&reader.schema(), &reader.collect::<Result<Vec<_>, _>>()?)?;
        if batch.num_rows() == rows.len() {
            Ok(batch.column(0).clone())
        } else {
            Err(self.file.damaged("it has too few rows"))
        }
    }

    /// Opens only the row groups that the rising ranges touch.
    fn selecting(&self, rows: &[Range<usize>]) -> Result<ReaderBuilder> {
        let (mut groups, mut ranges, mut first, mut kept) = (Vec::new(), Vec::new(), 0usize, 0);
        for (group, metadata) in self.metadata()?.metadata().row_groups().iter().enumerate() {
            let end = first.saturating_add(metadata.num_rows() as usize);
            let touching = rows[rows.partition_point(|rows| rows.end <= first)..]
                .iter()
                .take_while(|rows| rows.start < end);
            let before = ranges.len();
            ranges.extend(
                touching.map(|rows| rows.start.max(first) - first + kept..rows.end.min(end) - first + kept),
            );
            if ranges.len() > before {
                groups.push(group);
                kept += end - first;
            }
            first = end;
        }
        Ok(self
            .builder()?
            .with_row_groups(groups)
            .with_row_selection(RowSelection::from_consecutive_ranges(ranges.into_iter(), kept)))
    }
}

fn only_column(builder: ReaderBuilder, column: usize) -> ReaderBuilder {
    let mask = ProjectionMask::roots(builder.parquet_schema(), [column]);
    builder.with_projection(mask)
}
