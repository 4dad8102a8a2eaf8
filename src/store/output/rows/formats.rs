//! This module writes a [`ResultSet`] to a [`Destination`] in the requested format.
//!
//! This is the only way in which rows are written, so the command, the server, Python and Rust give equal files. It
//! chooses the writer for each [`Format`], and feeds it one batch at a time. It refuses to write a binary format to a
//! terminal.

use std::path::Path;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::ipc::writer::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;
use plyscan_engine::pgn;

use super::csv::Csv;
use super::games::Games;
use super::table::TextTable;
use super::{puzzles, text};
use crate::Result;
use crate::columns::from_parquet;
use crate::columns::reshape::{reshaped, with_unique_names, without_dictionaries};
use crate::corpus::ProtectedPaths;
use crate::output::error::OutputError;
use crate::output::{Destination, Format, WriteOptions, WriteSummary};
use crate::scan::ResultSet;

impl ResultSet {
    /// Writes the rows to a file. It refuses a path inside a corpus.
    pub fn write_file(&self, path: &Path, format: Format, options: &WriteOptions) -> Result<WriteSummary> {
        ProtectedPaths::default().check(path)?;
        self.write(Destination::open(Some(path))?, format, options)
    }

    /// Writes the rows as all that `out` holds, and finishes it.
    pub fn write(
        &self,
        mut out: Destination,
        format: Format,
        options: &WriteOptions,
    ) -> Result<WriteSummary> {
        let rows = self.write_to(&mut out, format, options)?;
        let guarded_cells = out.guarded_cells();
        out.finish()?;
        Ok(WriteSummary { rows, guarded_cells })
    }

    /// Writes the rows, and returns their number. The caller may write more, and must finish `out`.
    pub fn write_to(&self, out: &mut Destination, format: Format, options: &WriteOptions) -> Result<u64> {
        options.check(format)?;
        if format.is_binary() && out.is_terminal() {
            return Err(OutputError::BinaryOnTerminal.into());
        }
        let result = if format.is_binary() { &self.with_categories() } else { self };
        let (schema, batches) = (&result.schema, result.batches()?);
        let mut rows = 0;
        let mut batches =
            batches.inspect(|batch| rows += batch.as_ref().map_or(0, |batch| batch.num_rows() as u64));
        let mut each =
            |write: &mut dyn FnMut(&RecordBatch) -> Result<()>| batches.try_for_each(|batch| write(&batch?));
        // Programs find a column of these formats by its name alone.
        let named = with_unique_names(schema);
        match format {
            Format::Table => {
                let mut table = TextTable::new(schema, out.width());
                each(&mut |batch| table.write(batch, out))?;
                table.finish(out)?;
            }
            Format::Csv => {
                let mut csv = Csv::start(schema, options);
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
                // An Arrow file allows one dictionary for a column. Only the categories of a search are sure to have
                // the same one in every batch.
                let named = if result.search.is_some() { named } else { without_dictionaries(&named) };
                let mut writer = FileWriter::try_new(&mut *out, &named)?;
                each(&mut |batch| Ok(writer.write(&reshaped(batch, &named)?)?))?;
                writer.finish()?;
            }
            Format::Pgn if let Some(tree) = &result.tree => {
                each(&mut |_| Ok(()))?;
                out.text(&pgn::game_text(&tree()?, None))?;
            }
            Format::Pgn | Format::Epd | Format::Html if let Some(set) = &result.puzzles => {
                each(&mut |_| Ok(()))?;
                puzzles::write(set, format, options, out)?;
            }
            Format::Pgn | Format::Epd | Format::Html => {
                let mut games = Games::new(result, format, options)?;
                each(&mut |batch| games.write(batch, out))?;
                games.finish(out)?;
            }
        }
        Ok(rows)
    }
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
