//! Streams rows out in each format.

use std::path::Path;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, SchemaRef};
use arrow::ipc::writer::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::table::Table;
use super::{Destination, pgn, text};
use crate::corpus::Corpus;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    Table,
    /// With a header row
    Csv,
    /// JSON Lines
    #[value(alias = "jsonl", alias = "ndjson")]
    Json,
    Parquet,
    /// An Arrow IPC file
    #[value(alias = "ipc", alias = "feather")]
    Arrow,
    /// The games of the column game_id
    Pgn,
}

impl Format {
    /// By the extension.
    pub fn of_path(path: &Path) -> Option<Format> {
        match path.extension()?.to_str()? {
            "txt" => Some(Format::Table),
            extension => clap::ValueEnum::from_str(extension, true).ok(),
        }
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Format::Parquet | Format::Arrow)
    }
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub format: Format,
    /// In CSV, no text can start a formula, and a byte-order mark names the encoding.
    pub spreadsheet: bool,
    /// In PGN, a comment marks the ply of the column `ply`.
    pub mark: bool,
    /// Where the games of PGN come from.
    pub corpus: Option<&'a Corpus>,
}

/// Gives the number of rows.
pub fn write_rows(
    schema: &SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch>>,
    layout: Layout<'_>,
    out: &mut Destination,
) -> Result<u64> {
    if layout.format.is_binary() && out.is_terminal() {
        return Err(Error::Invalid("this format is not for a terminal; name a file with -o".to_owned()));
    }
    let mut rows = 0;
    let mut batches =
        batches.inspect(|batch| rows += batch.as_ref().map_or(0, |batch| batch.num_rows() as u64));
    let mut each =
        |write: &mut dyn FnMut(&RecordBatch) -> Result<()>| batches.try_for_each(|batch| write(&batch?));
    match layout.format {
        Format::Table => {
            let mut table = Table::new(schema);
            each(&mut |batch| table.write(batch, out))?;
            table.finish(out)?;
        }
        Format::Csv => {
            let mut csv = Csv::start(schema, layout.spreadsheet);
            each(&mut |batch| csv.write(batch, out))?;
            csv.write(&RecordBatch::new_empty(schema.clone()), out)?;
        }
        Format::Json => each(&mut |batch| out.text(&text::json_lines(batch)?))?,
        Format::Parquet => {
            let mut writer = parquet_writer(out, schema)?;
            each(&mut |batch| Ok(writer.write(batch)?))?;
            writer.close()?;
        }
        Format::Arrow => {
            let mut writer = FileWriter::try_new(&mut *out, schema)?;
            each(&mut |batch| Ok(writer.write(batch)?))?;
            writer.finish()?;
        }
        Format::Pgn => {
            let corpus = layout
                .corpus
                .ok_or_else(|| Error::Invalid("this result has no games to write as PGN".to_owned()))?;
            let mut games = pgn::Games::new(corpus, schema, layout.mark)?;
            each(&mut |batch| games.write(batch, out))?;
        }
    }
    Ok(rows)
}

pub(super) fn parquet_writer<'a>(
    out: &'a mut Destination,
    schema: &SchemaRef,
) -> Result<ArrowWriter<&'a mut Destination>> {
    let properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
    Ok(ArrowWriter::try_new(
        out,
        schema.clone(),
        Some(properties.set_max_row_group_row_count(Some(1 << 18)).build()),
    )?)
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
            heading: Some(fields.iter().map(|field| field.name().clone()).collect())
                .filter(|_| !fields.is_empty()),
            spreadsheet,
            is_text: fields.iter().map(|field| is_text(field.data_type())).collect(),
        }
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let failed = |error: &dyn std::error::Error| Error::Invalid(format!("cannot write CSV: {error}"));
        let with_mark = self.spreadsheet && self.heading.is_some();
        let mut writer = csv::Writer::from_writer(if with_mark { "\u{feff}".into() } else { Vec::new() });
        if let Some(mut heading) = self.heading.take() {
            heading.iter_mut().filter(|_| self.spreadsheet).for_each(defuse);
            writer.write_record(heading).map_err(|error| failed(&error))?;
        }
        text::for_each_row(batch, |cells| {
            cells
                .iter_mut()
                .zip(&self.is_text)
                .filter(|&(_, &is_text)| is_text && self.spreadsheet)
                .for_each(|(cell, _)| defuse(cell));
            writer.write_record(&*cells).map_err(|error| failed(&error))
        })?;
        out.text(&String::from_utf8_lossy(&writer.into_inner().map_err(|error| failed(&error))?))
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
