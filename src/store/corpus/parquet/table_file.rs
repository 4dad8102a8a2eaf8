//! This module reads one of a segment's Parquet files: its games, plies or rejects.
//!
//! Columns are found by name, as the file may come from another release. All reads go through [`VerifiedBytes`], so the
//! Parquet decoder sees only bytes that have passed their checksum. Whatever it still cannot decode is reported as
//! damage to the file.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow::array::{ArrayRef, RecordBatch};
use arrow::compute::concat_batches;
use arrow::datatypes::{Field, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::source::Source;
use crate::Result;
use crate::columns::{BATCH_ROWS, Batches, batches_or_error};
use crate::corpus::storage::verified_bytes::VerifiedBytes;

type ReaderBuilder = ParquetRecordBatchReaderBuilder<Source>;

#[derive(Clone)]
pub struct TableFile {
    pub file: VerifiedBytes,
    /// The Parquet footer. It is read on first use, because most searches never need it.
    metadata: OnceLock<ArrowReaderMetadata>,
}

impl TableFile {
    pub fn new(file: VerifiedBytes) -> TableFile {
        TableFile { file, metadata: OnceLock::new() }
    }

    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(self.metadata()?.schema().clone())
    }

    /// Returns the index of the column with this field's name, or `None` if the file was written before that column was
    /// added. A column of another type is an error.
    pub fn find(&self, wanted: &Field) -> Result<Option<usize>> {
        match self.metadata()?.schema().column_with_name(wanted.name()) {
            Some((_, field)) if field.data_type() != wanted.data_type() => {
                Err(self.file.damaged(format!("its column {} is not of its type", wanted.name())))
            }
            found => Ok(found.map(|(index, _)| index)),
        }
    }

    /// Returns the index of a column that every format version has, and fails if it is missing.
    pub fn require(&self, wanted: &Field) -> Result<usize> {
        self.find(wanted)?.ok_or_else(|| self.file.damaged(format!("it lacks the column {}", wanted.name())))
    }

    pub fn metadata(&self) -> Result<&ArrowReaderMetadata> {
        if let Some(metadata) = self.metadata.get() {
            return Ok(metadata);
        }
        let source = Source::new(&self.file);
        let loaded = ArrowReaderMetadata::load(&source, ArrowReaderOptions::new())
            .map_err(|error| source.explain(error))?;
        Ok(self.metadata.get_or_init(|| loaded))
    }

    pub fn rows(&self) -> Result<u64> {
        Ok(self.metadata()?.metadata().file_metadata().num_rows() as u64)
    }

    /// Returns, for each row group, the index of the first row after it.
    pub fn group_ends(&self) -> Result<Vec<usize>> {
        let (mut ends, mut end) = (Vec::new(), 0usize);
        for group in self.metadata()?.metadata().row_groups() {
            end = end.saturating_add(group.num_rows() as usize);
            ends.push(end);
        }
        Ok(ends)
    }

    /// Returns the values of a text column from its dictionaries alone, or `None` if some page does
    /// not use one. `path` names the column with dots between its levels.
    pub fn distinct_texts(&self, path: &str) -> Result<Option<Vec<String>>> {
        let mut texts = BTreeSet::new();
        for group in self.metadata()?.metadata().row_groups() {
            let column = group.columns().iter().find(|column| column.column_path().string() == path);
            let uses_dictionary = |column: &&ColumnChunkMetaData| {
                column
                    .page_encoding_stats_mask()
                    .is_some_and(|encodings| encodings.is_only(Encoding::RLE_DICTIONARY))
            };
            let Some(column) = column.filter(uses_dictionary) else { return Ok(None) };
            let source = Arc::new(Source::new(&self.file));
            let page = SerializedPageReader::new(source.clone(), column, group.num_rows() as usize, None)
                .and_then(|mut pages| pages.get_next_page())
                .map_err(|error| source.explain(error))?;
            let Some(Page::DictionaryPage { buf, .. }) = page else { return Ok(None) };
            // In a dictionary page, each value is preceded by its length as a u32.
            let mut rest = &buf[..];
            while let Some((len, after)) = rest.split_first_chunk() {
                let Some((text, after)) = after.split_at_checked(u32::from_le_bytes(*len) as usize) else {
                    return Ok(None);
                };
                texts.insert(String::from_utf8_lossy(text).into_owned());
                rest = after;
            }
        }
        Ok(Some(texts.into_iter().collect()))
    }

    /// Decodes the rows and columns that `select` chooses.
    fn decode(&self, select: impl FnOnce(ReaderBuilder) -> ReaderBuilder) -> Result<Batches> {
        let source = Source::new(&self.file);
        let builder = ReaderBuilder::new_with_metadata(source.clone(), self.metadata()?.clone());
        let batches =
            select(builder.with_batch_size(BATCH_ROWS)).build().map_err(|error| source.explain(error))?;
        Ok(Box::new(batches.map(move |batch| batch.map_err(|error| source.explain(error)))))
    }

    /// Reads the columns that `schema` names, one row group at a time.
    pub fn read_all(&self, schema: SchemaRef) -> Result<Batches> {
        let columns = schema.fields().iter().map(|field| self.require(field)).collect::<Result<Vec<_>>>()?;
        let (groups, table) = (0..self.metadata()?.metadata().num_row_groups(), self.clone());
        let batches = groups
            .flat_map(move |group| batches_or_error(table.decode(|all| all.with_row_groups(vec![group]))));
        Ok(Box::new(batches.map(move |batch| {
            Ok(RecordBatch::try_new(schema.clone(), batch?.project(&columns)?.columns().to_vec())?)
        })))
    }

    /// Reads the first column of a row group, which holds the game ids.
    pub fn read_ids(&self, group: usize) -> Result<Batches> {
        self.decode(|all| only_column(all, 0).with_row_groups(vec![group]))
    }

    pub fn read_range(&self, rows: Range<usize>) -> Result<Batches> {
        self.decode(self.selecting(&[rows])?)
    }

    /// Reads one column of the given rows, which must be in ascending order.
    pub fn read_column(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<ArrayRef> {
        let rows: Vec<Range<usize>> = rows.map(|row| row..row + 1).collect();
        let select = self.selecting(&rows)?;
        let batches = self.decode(|all| only_column(select(all), column))?.collect::<Result<Vec<_>>>()?;
        let batch = concat_batches(&Arc::new(self.schema()?.project(&[column])?), &batches)?;
        if batch.num_rows() == rows.len() {
            Ok(batch.column(0).clone())
        } else {
            Err(self.file.damaged("it has too few rows"))
        }
    }

    /// Returns a function that limits a reader to these ascending ranges of rows. The reader then opens only the row
    /// groups that they touch.
    fn selecting(
        &self,
        rows: &[Range<usize>],
    ) -> Result<impl FnOnce(ReaderBuilder) -> ReaderBuilder + use<>> {
        let (mut groups, mut ranges, mut first, mut kept) = (Vec::new(), Vec::new(), 0, 0);
        for (group, end) in self.group_ends()?.into_iter().enumerate() {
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
        let selection = RowSelection::from_consecutive_ranges(ranges.into_iter(), kept);
        Ok(move |all: ReaderBuilder| all.with_row_groups(groups).with_row_selection(selection))
    }
}

fn only_column(builder: ReaderBuilder, column: usize) -> ReaderBuilder {
    let mask = ProjectionMask::roots(builder.parquet_schema(), [column]);
    builder.with_projection(mask)
}
