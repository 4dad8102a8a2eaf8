//! Tables in Parquet, whose cells have types.

use std::borrow::Cow;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::file::reader::ChunkReader;

use super::game_record::GameRecord;
use super::heading::Heading;
use super::trouble::no_games;
use crate::encoding::decode;
use crate::pgn::Defect;

/// Few, as one game may have many megabytes.
const BATCH_ROWS: usize = 128;

pub struct ParquetRows {
    /// The number of the first, from 1.
    first: u64,
    heading: Arc<Heading>,
    /// It has the columns that the heading reads.
    batch: RecordBatch,
}

pub fn read(
    file: impl ChunkReader + 'static,
    emit: &mut dyn FnMut(ParquetRows) -> io::Result<()>,
) -> io::Result<()> {
    // The schema that Arrow stores beside Parquet's own would bring more kinds of text and of list.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let builder = guarded(|| Ok(ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)?))?;
    let names: Vec<&str> = builder.schema().fields().iter().map(|field| field.name().as_str()).collect();
    let heading = Arc::new(Heading::of(&names).ok_or_else(|| {
        no_games(format!(
            "this Parquet file has no column named pgn, movetext, moves or FEN, but {}",
            names.join(", ")
        ))
    })?);
    let mask = ProjectionMask::roots(
        builder.parquet_schema(),
        (0..heading.len()).filter(|&column| heading.is_read(column)),
    );
    let mut reader: ParquetRecordBatchReader =
        guarded(|| Ok(builder.with_projection(mask).with_batch_size(BATCH_ROWS).build()?))?;
    let mut first = 1;
    while let Some(batch) = guarded(|| reader.next().transpose())? {
        let rows = batch.num_rows() as u64;
        emit(ParquetRows { first, heading: heading.clone(), batch })?;
        first += rows;
    }
    Ok(())
}

/// The decoders of some pages panic on damage.
fn guarded<T>(read: impl FnOnce() -> Result<T, ArrowError>) -> io::Result<T> {
    let error = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a page cannot be decoded".to_owned(),
    };
    Err(io::Error::other(format!("the Parquet file is damaged or truncated ({error})")))
}

impl ParquetRows {
    /// Gives each row with its number.
    pub fn for_each(&self, mut visit: impl FnMut(u64, &[Cow<'_, str>], Result<GameRecord, Defect>)) {
        let columns: Vec<ArrayRef> = self.batch.columns().iter().map(plain).collect();
        let mut read = columns.iter();
        let columns: Vec<Option<&ArrayRef>> = (0..self.heading.len())
            .map(|column| if self.heading.is_read(column) { read.next() } else { None })
            .collect();
        for row in 0..self.batch.num_rows() {
            let cells = columns.iter().enumerate().map(|(column, array)| match *array {
                Some(array) => text(array, row, self.heading.tag(column).unwrap_or("")),
                None => Cow::Borrowed(""),
            });
            let cells: Vec<Cow<'_, str>> = cells.collect();
            let record = self.heading.record(cells.iter().map(|cell| Cow::Borrowed(&**cell)));
            visit(self.first + row as u64, &cells, record);
        }
    }
}

/// Times in UTC, without the name of a zone.
fn plain(array: &ArrayRef) -> ArrayRef {
    let plain_type = match array.data_type() {
        DataType::Timestamp(unit, Some(_)) => DataType::Timestamp(*unit, None),
        _ => return array.clone(),
    };
    cast(array, &plain_type).unwrap_or_else(|_| array.clone())
}

/// As the tag would be written in PGN. The items of a list have spaces between them.
fn text<'a>(array: &'a dyn Array, row: usize, tag: &str) -> Cow<'a, str> {
    if array.is_null(row) {
        return Cow::Borrowed("");
    }
    match array.data_type() {
        DataType::Utf8 => Cow::Borrowed(array.as_string::<i32>().value(row)),
        DataType::Binary => decode(array.as_binary::<i32>().value(row)),
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| text(&items, item, tag)).collect::<Vec<_>>().join(" ").into()
        }
        _ => formatted(array, row, tag).into(),
    }
}

fn formatted(array: &dyn Array, row: usize, tag: &str) -> String {
    const DATE: &str = "%Y.%m.%d";
    let options = FormatOptions::new()
        .with_date_format(Some(DATE))
        .with_time_format(Some("%H:%M:%S"))
        .with_timestamp_format(Some(if tag.ends_with("Date") { DATE } else { "%Y.%m.%d %H:%M:%S" }));
    let text =
        ArrayFormatter::try_new(array, &options).and_then(|formatter| formatter.value(row).try_to_string());
    let text = text.unwrap_or_default();
    // pandas makes floats of whole numbers among which one is missing.
    let text = match text.strip_suffix(".0") {
        Some(whole) if array.data_type().is_floating() => whole,
        _ if text == "NaN" => "",
        _ => &text,
    };
    let is_gain = tag.ends_with("RatingDiff") && text.starts_with(|first: char| first.is_ascii_digit());
    if is_gain { format!("+{text}") } else { text.to_owned() }
}
