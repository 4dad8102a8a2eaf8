//! This module reads a table of games from Parquet. Each row becomes cells of text, as a row of CSV has them.
//!
//! A small file can unpack to any size, so memory is bounded in three ways: text is read as views,
//! which do not repeat a dictionary's value; the pages of a batch are counted before they are
//! unpacked; and the rows leave this module one by one.

use std::fmt::Write;
use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, make_array};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, FieldRef, Fields, Schema};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Encoding;
use parquet::file::metadata::RowGroupMetaData;
use plyscan_engine::encoding::decode;
use plyscan_engine::pgn::{Defect, limits};

use super::fields::ChosenColumns;
use super::heading::Heading;
use super::parquet_pages::{BATCH_BYTES, MeteredPages};
use crate::input::error::no_games;
use crate::input::raw::{Push, RawKind, RawRecord};
use crate::input::unpack::readers::Counted;
use crate::table::Cells;

const BATCH_ROWS: usize = 128;
/// The bytes that a batch should take. It has fewer rows if they are long.
const TARGET_BYTES: usize = 16 << 20;
/// The most rows in a batch if text is stored as the prefix that it shares with the row above. Each such row unpacks to
/// a copy.
const PREFIXED_BATCH_ROWS: usize = 8;
/// The bytes that an item of a list takes in memory, with its definition and repetition levels.
const ITEM_BYTES: usize = 32;

pub fn read(file: Counted<File>, chosen: &ChosenColumns, push: Push<'_>) -> io::Result<()> {
    let file = MeteredPages::new(file);
    let metadata = guarded(|| metadata_with_views(&file))?;
    let empty = RecordBatch::new_empty(metadata.schema().clone());
    let names: Vec<String> = leaves(&empty).into_iter().map(|(name, _)| name).collect();
    let heading = Heading::new(&names, chosen).ok_or_else(|| {
        let names = names.join(", ");
        no_games(format!(
            "this Parquet file has no column named pgn, movetext, moves or FEN, but {names}; \
             name the column of the moves with --column moves=NAME"
        ))
    })?;
    chosen.check(&names).map_err(io::Error::other)?;
    let mut rows = ParquetRows { heading: Arc::new(heading), count: 0, push };
    for (index, group) in metadata.metadata().row_groups().iter().enumerate() {
        let (first, mut batch_rows) = (rows.count, batch_rows(group)?);
        loop {
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_row_groups(vec![index])
                .with_batch_size(batch_rows);
            let done = rows.count - first;
            file.begin_group(group);
            match rows.read_group(&file, builder, done) {
                Err(_) if file.is_exceeded() && batch_rows > 1 => batch_rows = 1,
                Err(_) if file.is_exceeded() => return Err(too_large(rows.count + 1)),
                read => break read?,
            }
        }
    }
    Ok(())
}

fn too_large(row: u64) -> io::Error {
    io::Error::other(format!(
        "the pages of row {row} unpack to more than the limit of {} MiB; write the file with smaller pages",
        BATCH_BYTES >> 20
    ))
}

/// Returns how many rows of a row group to read at once. The number is lower if the metadata shows long rows or lists.
fn batch_rows(group: &RowGroupMetaData) -> io::Result<usize> {
    let items = group.columns().iter().map(|column| column.num_values().max(0) as f64).sum::<f64>();
    let mut repeats_prefixes = false;
    for column in group.columns() {
        if !column.encodings().any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY) {
            continue;
        }
        // Each item of such a list may repeat a long prefix, and nothing tells beforehand what a row unpacks to.
        if column.column_descr().max_rep_level() > 0 {
            return Err(io::Error::other(format!(
                "the list {} has the encoding DELTA_BYTE_ARRAY, which can unpack to any size; \
                 write the file with another encoding",
                column.column_path()
            )));
        }
        repeats_prefixes = true;
    }
    let rows = group.num_rows().max(1) as f64;
    let list_bytes = items * ITEM_BYTES as f64 / rows;
    if list_bytes > BATCH_BYTES as f64 {
        return Err(io::Error::other(format!("the lists of a row take more than {} MiB", BATCH_BYTES >> 20)));
    }
    let pages = group.columns().iter().map(|column| column.uncompressed_size().max(0) as f64).sum::<f64>();
    let row_bytes = list_bytes + pages / rows;
    let most_rows = if repeats_prefixes { PREFIXED_BATCH_ROWS } else { BATCH_ROWS };
    Ok(((TARGET_BYTES as f64 / row_bytes) as usize).clamp(1, most_rows))
}

/// Loads the metadata, with a schema that reads all text and binary columns as Arrow views.
fn metadata_with_views(file: &MeteredPages) -> Result<ArrowReaderMetadata, ArrowError> {
    // The schema that Arrow stores beside Parquet's own would bring more kinds of text and of list.
    let plain = ArrowReaderMetadata::load(file, ArrowReaderOptions::new().with_skip_arrow_metadata(true))?;
    let schema = Schema::new(plain.schema().fields().iter().map(with_views).collect::<Fields>());
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    Ok(ArrowReaderMetadata::try_new(plain.metadata().clone(), options)?)
}

fn with_views(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(item) => DataType::List(with_views(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(with_views(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(with_views).collect()),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// Runs `read`, and reports its error or panic as a damaged file. The decoders of some pages panic on damage.
pub fn guarded<T>(read: impl FnOnce() -> Result<T, ArrowError>) -> io::Result<T> {
    let error = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a page cannot be decoded".to_owned(),
    };
    Err(io::Error::other(format!("the Parquet file is damaged or truncated ({error})")))
}

struct ParquetRows<'a> {
    heading: Arc<Heading>,
    /// The number of rows that have been passed to `push`.
    count: u64,
    push: Push<'a>,
}

impl ParquetRows<'_> {
    /// Passes on the rows of one row group, except the first `done`, which an earlier attempt has passed on.
    fn read_group(
        &mut self,
        file: &MeteredPages,
        builder: ParquetRecordBatchReaderBuilder<MeteredPages>,
        mut done: u64,
    ) -> io::Result<()> {
        let mut reader = guarded(|| Ok(builder.build()?))?;
        loop {
            file.begin_batch();
            let Some(batch) = guarded(|| reader.next().transpose())? else { return Ok(()) };
            let skipped = batch.num_rows().min(done as usize);
            done -= skipped as u64;
            self.read_batch(&batch.slice(skipped, batch.num_rows() - skipped))?;
        }
    }

    fn read_batch(&mut self, batch: &RecordBatch) -> io::Result<()> {
        let arrays: Vec<ArrayRef> = leaves(batch).into_iter().map(|(_, array)| without_zone(array)).collect();
        let heading = self.heading.clone();
        let tag = |column: usize| heading.tag(column).unwrap_or("");
        let columns = arrays.iter().enumerate().map(|(index, array)| CellWriter::new(array, tag(index)));
        let columns: Vec<CellWriter<'_>> = columns.collect::<Result<_, _>>().map_err(io::Error::other)?;
        let mut text = CappedText::default();
        let mut cells_of = |row: usize| {
            let mut cells = Cells::default();
            for column in &columns {
                text.0.clear();
                if column.write(row, &mut text).is_err() || cells.size() + text.0.len() > limits::GAME_BYTES {
                    return None;
                }
                cells.push(&text.0);
            }
            Some(cells)
        };
        if self.count == 0 {
            let mut bytes = 0;
            let is_within_limit = |cells: &Cells| {
                bytes += cells.size();
                bytes < limits::GAME_BYTES
            };
            let first_rows: Vec<Cells> =
                (0..batch.num_rows()).map_while(&mut cells_of).take_while(is_within_limit).collect();
            Arc::make_mut(&mut self.heading).learn_from(&first_rows);
        }
        for row in 0..batch.num_rows() {
            let kind = match cells_of(row) {
                Some(cells) => RawKind::Row { heading: self.heading.clone(), cells, may_be_cut: false },
                None => RawKind::Refused(Defect::TooLarge),
            };
            self.count += 1;
            (self.push)(RawRecord { line: self.count, number: None, bytes: Vec::new(), kind })?;
        }
        Ok(())
    }
}

/// Returns the columns of a batch, with each member of a struct as a column such as `white.rating`.
fn leaves(batch: &RecordBatch) -> Vec<(String, ArrayRef)> {
    fn add(name: String, array: ArrayRef, leaves: &mut Vec<(String, ArrayRef)>) {
        let Some(members) = array.as_struct_opt() else { return leaves.push((name, array)) };
        for (field, member) in members.fields().iter().zip(members.columns()) {
            let nulls = NullBuffer::union(members.nulls(), member.nulls());
            let with_nulls = member.to_data().into_builder().nulls(nulls).build();
            add(format!("{name}.{}", field.name()), with_nulls.map_or(member.clone(), make_array), leaves);
        }
    }
    let mut leaves = Vec::new();
    for (field, array) in batch.schema().fields().iter().zip(batch.columns()) {
        add(field.name().clone(), array.clone(), &mut leaves);
    }
    leaves
}

/// Drops the time zone from an array of timestamps, which leaves them in UTC. Other arrays are unchanged.
fn without_zone(array: ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Timestamp(unit, Some(_)) => {
            cast(&array, &DataType::Timestamp(*unit, None)).unwrap_or(array)
        }
        _ => array,
    }
}

/// The text of a cell. Writing fails once it is longer than a game may be.
#[derive(Default)]
struct CappedText(String);

impl Write for CappedText {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if self.0.len() + text.len() > limits::GAME_BYTES {
            return Err(std::fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}

/// Writes the values of a column as its tag would have them in PGN.
struct CellWriter<'a> {
    array: &'a dyn Array,
    /// The writer of a list's items.
    items: Option<Box<CellWriter<'a>>>,
    formatter: ArrayFormatter<'a>,
    is_rating_change: bool,
}

impl<'a> CellWriter<'a> {
    fn new(array: &'a dyn Array, tag: &str) -> Result<CellWriter<'a>, ArrowError> {
        const DATE: &str = "%Y.%m.%d";
        let options = FormatOptions::new()
            .with_date_format(Some(DATE))
            .with_time_format(Some("%H:%M:%S"))
            .with_timestamp_format(Some(if tag.ends_with("Date") { DATE } else { "%Y.%m.%d %H:%M:%S" }));
        let items = array.as_list_opt::<i32>().map(|list| CellWriter::new(list.values(), tag)).transpose()?;
        Ok(CellWriter {
            array,
            items: items.map(Box::new),
            formatter: ArrayFormatter::try_new(array, &options)?,
            is_rating_change: tag.ends_with("RatingDiff"),
        })
    }

    /// Appends the value in `row` to `out`. The items of a list have spaces between them.
    fn write(&self, row: usize, out: &mut CappedText) -> std::fmt::Result {
        if self.array.is_null(row) {
            return Ok(());
        }
        if let Some(items) = &self.items {
            let offsets = self.array.as_list::<i32>().value_offsets();
            return (offsets[row]..offsets[row + 1]).try_for_each(|item| {
                items.write(item as usize, out)?;
                out.write_char(' ')
            });
        }
        match self.array.data_type() {
            DataType::Utf8View => return out.write_str(self.array.as_string_view().value(row)),
            DataType::BinaryView => return out.write_str(&decode(self.array.as_binary_view().value(row))),
            _ => {}
        }
        let start = out.0.len();
        write!(out, "{}", self.formatter.value(row))?;
        let text = &mut out.0;
        // pandas makes floats of whole numbers among which one is missing.
        if self.array.data_type().is_floating() && text[start..].ends_with(".0") {
            text.truncate(text.len() - ".0".len());
        } else if &text[start..] == "NaN" {
            text.truncate(start);
        }
        if self.is_rating_change && text[start..].starts_with(|first: char| first.is_ascii_digit()) {
            text.insert(start, '+');
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::StringArray;
    use bytes::Bytes;
    use parquet::arrow::ArrowWriter;

    use super::*;

    /// Returns the number of rows in a batch, for a file whose 20 rows have `row_bytes` each.
    fn batch_rows_for(row_bytes: usize) -> usize {
        let games = (0..20).map(|row| format!("{row}{}", " ".repeat(row_bytes)));
        let column: ArrayRef = Arc::new(StringArray::from_iter_values(games));
        let table = RecordBatch::try_from_iter([("pgn", column)]).unwrap();
        let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), None).unwrap();
        writer.write(&table).unwrap();
        let file = Bytes::from(writer.into_inner().unwrap());
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).unwrap();
        batch_rows(metadata.metadata().row_group(0)).unwrap()
    }

    #[test]
    fn a_batch_has_fewer_rows_if_they_are_long() {
        assert_eq!(batch_rows_for(5000), BATCH_ROWS);
        assert_eq!(batch_rows_for(3 << 20), 5);
    }
}
