//! A Parquet file of a segment.

use std::ops::Range;
use std::sync::OnceLock;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchReader};
use arrow::compute::concat_batches;
use arrow::datatypes::{Field, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
    RowSelection,
};

use parquet::file::metadata::RowGroupMetaData;

use super::checked::Checked;
use crate::Result;
use crate::columns::{BATCH_ROWS, Batches, batches_or_error};

type ReaderBuilder = ParquetRecordBatchReaderBuilder<Checked>;

pub struct TableFile {
    pub file: Checked,
    /// Read on first use: most searches never need it.
    metadata: OnceLock<ArrowReaderMetadata>,
}

impl TableFile {
    pub fn new(file: Checked) -> TableFile {
        TableFile { file, metadata: OnceLock::new() }
    }

    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(self.metadata()?.schema().clone())
    }

    /// The place of a column, which is found by its name; `None` if the file is from before it was added.
    pub fn find(&self, wanted: &Field) -> Result<Option<usize>> {
        match self.metadata()?.schema().column_with_name(wanted.name()) {
            Some((_, field)) if field.data_type() != wanted.data_type() => {
                Err(self.file.damaged(format!("its column {} is not of its type", wanted.name())))
            }
            found => Ok(found.map(|(index, _)| index)),
        }
    }

    /// The place of a column that every version has.
    pub fn require(&self, wanted: &Field) -> Result<usize> {
        self.find(wanted)?.ok_or_else(|| self.file.damaged(format!("it lacks the column {}", wanted.name())))
    }

    pub fn metadata(&self) -> Result<&ArrowReaderMetadata> {
        if let Some(metadata) = self.metadata.get() {
            return Ok(metadata);
        }
        let loaded = ArrowReaderMetadata::load(&self.file, ArrowReaderOptions::new())?;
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

    /// These columns, a row group at a time.
    pub fn read_all(&self, schema: SchemaRef) -> Result<Batches> {
        let columns = schema.fields().iter().map(|field| self.require(field)).collect::<Result<Vec<_>>>()?;
        let groups = 0..self.metadata()?.metadata().num_row_groups();
        let readers = groups
            .map(|group| Ok(self.builder()?.with_row_groups(vec![group])))
            .collect::<Result<Vec<_>>>()?;
        let batches = readers.into_iter().flat_map(|reader| batches_or_error(reader.build()));
        Ok(Box::new(batches.map(move |batch| {
            Ok(RecordBatch::try_new(schema.clone(), batch?.project(&columns)?.columns().to_vec())?)
        })))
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
