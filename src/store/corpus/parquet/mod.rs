//! This module holds the writer settings that all Parquet files of a corpus share, and encodes record batches with
//! them.
//!
//! Encoding is separate from writing, so that any thread can encode a row group while one thread appends row groups to
//! the file in order.

pub mod column_chunk;
pub mod games_encoder;
pub mod ply_encoder;
pub mod row_encoder;
pub mod run_encoder;
mod source;
pub mod table_file;
mod tags_encoder;

use std::io::{self, Write};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use crate::Result;
use crate::columns::from_parquet;
use crate::corpus::storage::sink::{Sink, Written};

fn parquet_properties() -> WriterProperties {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(3).unwrap_or_default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_data_page_row_count_limit(usize::MAX)
        .set_offset_index_disabled(true)
        .set_column_dictionary_enabled("game_id".into(), false)
        .set_column_encoding("game_id".into(), Encoding::DELTA_BINARY_PACKED)
        .build()
}

pub fn parquet_writer<W: Write + Send>(
    out: W,
    schema: SchemaRef,
) -> Result<(SerializedFileWriter<W>, ArrowRowGroupWriterFactory)> {
    let writer = ArrowWriter::try_new(out, schema, Some(parquet_properties()));
    writer.and_then(ArrowWriter::into_serialized_writer).map_err(from_parquet)
}

/// A Parquet file of a segment that is being written.
pub type TableWriter = SerializedFileWriter<Sink>;

/// Appends a row group, whose columns `write` supplies.
pub fn append_row_group(
    file: &mut TableWriter,
    write: impl FnOnce(&mut SerializedRowGroupWriter<'_, Sink>) -> Result<(), ParquetError>,
) -> Result<()> {
    let mut row_group = file.next_row_group().map_err(from_parquet)?;
    write(&mut row_group).and_then(|()| row_group.close()).map(drop).map_err(from_parquet)
}

/// Writes the footer, and syncs the file. This avoids `into_inner`, which keeps only the text of a failed write.
pub fn finish_table(mut file: TableWriter) -> Result<Written> {
    file.finish().map_err(from_parquet)?;
    file.inner_mut().finish()
}

/// Encodes a batch as the column chunks of one row group. A batch without rows gives no chunks.
pub fn encode_batch(batch: &RecordBatch) -> Result<Vec<ArrowColumnChunk>> {
    if batch.num_rows() == 0 {
        return Ok(Vec::new());
    }
    let mut leaves = Vec::new();
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        leaves.extend(compute_leaves(field, array).map_err(from_parquet)?);
    }
    let writers =
        parquet_writer(io::sink(), batch.schema())?.1.create_column_writers(0).map_err(from_parquet)?;
    let chunks = writers.into_iter().zip(leaves).map(|(mut writer, leaf)| {
        writer.write(&leaf).map_err(from_parquet)?;
        writer.close().map_err(from_parquet)
    });
    chunks.collect()
}
