//! Streams Arrow batches to a [`Destination`] in the requested format.
//!
//! This file chooses the writer for each [`Format`], and feeds it one batch at a time. It refuses to write a binary
//! format to a terminal.

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::ipc::writer::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::csv::{Csv, CsvStyle};
use super::games::Games;
use super::table::TextTable;
use super::text;
use crate::Result;
use crate::columns::reshape::{reshaped, with_unique_names};
use crate::columns::{Categories, from_parquet};
use crate::output::error::OutputError;
use crate::output::{Destination, Format, OutputOptions};

/// Writes all batches, and returns the number of rows. The caller must still finish `out`.
pub fn write_rows(
    schema: &SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch>>,
    options: OutputOptions<'_>,
    out: &mut Destination,
) -> Result<u64> {
    if options.format.is_binary() && out.is_terminal() {
        return Err(OutputError::BinaryOnTerminal.into());
    }
    let mut rows = 0;
    let mut batches =
        batches.inspect(|batch| rows += batch.as_ref().map_or(0, |batch| batch.num_rows() as u64));
    let mut each =
        |write: &mut dyn FnMut(&RecordBatch) -> Result<()>| batches.try_for_each(|batch| write(&batch?));
    // Programs find a column of these formats by its name alone.
    let named = with_unique_names(schema);
    match options.format {
        Format::Table => {
            let mut table = TextTable::new(schema, out.width());
            each(&mut |batch| table.write(batch, out))?;
            table.finish(out)?;
        }
        Format::Csv => {
            let style = CsvStyle { exact: options.writing.exact, byte_order_mark: options.spreadsheet };
            let mut csv = Csv::start(schema, style);
            each(&mut |batch| csv.write(batch, out))?;
            csv.write(&RecordBatch::new_empty(schema.clone()), out)?;
        }
        Format::Json => each(&mut |batch| out.text(&text::json_lines(&reshaped(batch, &named)?)?))?,
        Format::Parquet => {
            let mut writer = parquet_writer(out, &named)?;
            each(&mut |batch| writer.write(&reshaped(batch, &named)?).map_err(from_parquet))?;
            writer.close().map_err(from_parquet)?;
        }
        Format::Arrow => {
            let mut writer = FileWriter::try_new(&mut *out, &named)?;
            each(&mut |batch| Ok(writer.write(&reshaped(batch, &named)?)?))?;
            writer.finish()?;
        }
        Format::Pgn | Format::Epd | Format::Html => {
            let mut games = Games::new(schema, options)?;
            each(&mut |batch| games.write(batch, out))?;
            games.finish(out)?;
        }
    }
    Ok(rows)
}

/// Writes rows that have columns of `games` or `plies`. Unlike [`write_rows`], it stores their categorical columns as
/// categories in the binary formats.
pub fn write_typed_rows(
    schema: &SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch>>,
    options: OutputOptions<'_>,
    out: &mut Destination,
) -> Result<u64> {
    if !options.format.is_binary() {
        return write_rows(schema, batches, options, out);
    }
    let categories = Categories::new(schema);
    write_rows(&categories.schema(), batches.map(|batch| categories.apply(&batch?)), options, out)
}

pub(crate) fn parquet_writer<'a>(
    out: &'a mut Destination,
    schema: &SchemaRef,
) -> Result<ArrowWriter<&'a mut Destination>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_max_row_group_row_count(Some(1 << 18))
        .set_max_row_group_bytes(Some(128 << 20));
    ArrowWriter::try_new(out, schema.clone(), Some(properties.build())).map_err(from_parquet)
}
