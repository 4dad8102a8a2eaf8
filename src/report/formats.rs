//! Streams rows out in each format.

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, SchemaRef};
use arrow::ipc::writer::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::error::OutputError;
use super::games::Games;
use super::table::TextTable;
use super::{Destination, Format, OutputOptions, text};
use crate::Result;
use crate::columns::Categories;
use crate::columns::reshape::{reshaped, with_unique_names};

/// Gives the number of rows.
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
            let mut csv = Csv::start(schema, options.spreadsheet);
            each(&mut |batch| csv.write(batch, out))?;
            csv.write(&RecordBatch::new_empty(schema.clone()), out)?;
        }
        Format::Json => each(&mut |batch| out.text(&text::json_lines(&reshaped(batch, &named)?)?))?,
        Format::Parquet => {
            let mut writer = parquet_writer(out, &named)?;
            each(&mut |batch| Ok(writer.write(&reshaped(batch, &named)?)?))?;
            writer.close()?;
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

/// For columns of `games` and `plies`, which binary formats then hold as categories.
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

pub(super) fn parquet_writer<'a>(
    out: &'a mut Destination,
    schema: &SchemaRef,
) -> Result<ArrowWriter<&'a mut Destination>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_max_row_group_row_count(Some(1 << 18))
        .set_max_row_group_bytes(Some(128 << 20));
    Ok(ArrowWriter::try_new(out, schema.clone(), Some(properties.build()))?)
}

pub(super) struct Csv {
    /// Until the first write, so that a query that fails at once prints nothing.
    heading: Option<Vec<String>>,
    spreadsheet: bool,
    is_text: Vec<bool>,
}

impl Csv {
    pub fn start(schema: &SchemaRef, spreadsheet: bool) -> Csv {
        let fields = schema.fields();
        let is_text = |data_type: &DataType| !(data_type.is_numeric() || data_type.is_temporal());
        Csv {
            heading: if fields.is_empty() {
                None
            } else {
                Some(fields.iter().map(|field| field.name().clone()).collect())
            },
            spreadsheet,
            is_text: fields.iter().map(|field| is_text(field.data_type())).collect(),
        }
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let with_mark = self.spreadsheet && self.heading.is_some();
        let mut bytes = if with_mark { "\u{feff}".into() } else { Vec::new() };
        let mut writer = csv::Writer::from_writer(&mut bytes);
        if let Some(mut heading) = self.heading.take() {
            if self.spreadsheet {
                heading.iter_mut().for_each(defuse);
            }
            writer.write_record(heading).map_err(OutputError::Csv)?;
        }
        text::for_each_row(batch, |cells| {
            for (cell, &is_text) in cells.iter_mut().zip(&self.is_text) {
                if is_text && self.spreadsheet {
                    defuse(cell);
                }
            }
            Ok(writer.write_record(&*cells).map_err(OutputError::Csv)?)
        })?;
        // This flushes it, which cannot fail in memory.
        drop(writer);
        out.text(&String::from_utf8_lossy(&bytes))
    }
}

/// A spreadsheet takes what follows an apostrophe as text.
fn defuse(cell: &mut String) {
    if cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        cell.insert(0, '\'');
    }
}
