//! A user's own tables, to join with the games.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::SchemaRef;
use datafusion::arrow::csv::ReaderBuilder;
use datafusion::arrow::csv::reader::Format;
use datafusion::catalog::TableProvider;
use datafusion::common::TableReference;
use datafusion::datasource::MemTable;
use datafusion::prelude::ParquetReadOptions;

use super::Session;
use super::errors::{SqlError, from_engine};
use super::workers::Workers;
use crate::background::Background;
use crate::encoding::{cells, read_text_file};
use crate::{Error, Result};

/// The lines that say which sign parts the cells, and how many a row has.
const HEAD_LINES: usize = 50;

impl Session {
    /// Makes a table of a Parquet file, or of a CSV file of up to 64 MiB. It takes the place of an earlier one of that name.
    pub fn add_file(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut mark) = (path.as_ref(), Vec::new());
        self.planner.protected.add(path);
        if path.is_file() {
            std::fs::File::open(path)
                .and_then(|file| file.take(4).read_to_end(&mut mark))
                .map_err(Error::at(path))?;
        }
        if mark != b"PAR1" {
            let (schema, batches) =
                read_csv(&read_text_file(path)?).map_err(|reason| Error::input(path.display(), reason))?;
            return self.add_table(name, schema, batches);
        }
        let url = std::path::absolute(path).ok().and_then(|path| url::Url::from_file_path(path).ok());
        let (url, context) = (
            url.ok_or_else(|| Error::input(path.display(), "this is no file"))?,
            self.planner.context.clone(),
        );
        let frame = Background::run(&self.planner.interrupt, move || {
            let options = ParquetReadOptions { file_extension: "", ..ParquetReadOptions::default() };
            Workers::start(1)?.wait(context.read_parquet(url.to_string(), options))
        })?;
        self.register(name, frame.into_view())
    }

    /// Makes a table of rows in memory. It takes the place of an earlier one of that name.
    pub fn add_table(&self, name: &str, schema: SchemaRef, batches: Vec<RecordBatch>) -> Result<()> {
        self.register(name, Arc::new(MemTable::try_new(schema, vec![batches]).map_err(from_engine)?))
    }

    fn register(&self, name: &str, table: Arc<dyn TableProvider>) -> Result<()> {
        // As SQL reads a name without quotes.
        let name = name.trim().to_lowercase();
        if matches!(&*name, "" | "games" | "plies" | "rejects") {
            return Err(SqlError::TableName(name).into());
        }
        let context = &self.planner.context;
        context.deregister_table(TableReference::bare(&*name)).map_err(from_engine)?;
        context.register_table(TableReference::bare(name), table).map(drop).map_err(from_engine)
    }
}

/// Arrow finds the types, once the table is as a program would have written it.
fn read_csv(text: &str) -> Result<(SchemaRef, Vec<RecordBatch>), Box<dyn std::error::Error>> {
    let tidy = tidied(text)?;
    let schema = Arc::new(Format::default().with_header(true).infer_schema(Cursor::new(&tidy), None)?.0);
    let batches = ReaderBuilder::new(schema.clone()).with_header(true).build(Cursor::new(&tidy))?;
    let batches: Vec<RecordBatch> = batches.collect::<Result<_, _>>()?;
    for (column, field) in schema.fields().iter().enumerate() {
        if let Some(number) = number_with_comma(&batches, column) {
            let (name, advice) = (field.name(), "write numbers as 1234.5");
            return Err(format!("{number:?} in the column {name:?} can be read in two ways; {advice}").into());
        }
    }
    Ok((schema, batches))
}

/// In a column of nothing but numbers. The comma may mark thousands or decimals, and then so may a point in other columns.
fn number_with_comma(batches: &[RecordBatch], column: usize) -> Option<&str> {
    let texts = batches.iter().filter_map(|batch| batch.column(column).as_string_opt::<i32>());
    let cells = || texts.clone().flatten().flatten();
    let is_number = |cell: &str| cell.replace([',', '.'], "").parse::<i64>().is_ok();
    if cells().all(is_number) { cells().find(|cell| cell.contains(',')) } else { None }
}

/// With commas, without a title, empty rows and spaces around cells, and with the heading in small letters.
fn tidied(text: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (delimiter, width) = shape(text);
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut out, mut heading) = (csv::Writer::from_writer(Vec::new()), None);
    for row in reader.from_reader(text.as_bytes()).records() {
        let row = row?;
        let used = row
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(last, _)| last + 1);
        match &heading {
            _ if used == 0 => {}
            None if used < width.min(2) => {}
            None => {
                let name = |(place, name): (usize, &str)| {
                    if name.is_empty() { format!("column_{}", place + 1) } else { name.to_lowercase() }
                };
                out.write_record(row.iter().take(used).enumerate().map(name))?;
                heading = Some((row, used));
            }
            Some((names, _)) if *names == row => {}
            &Some((_, columns)) if used > columns => {
                let line = row.position().map_or(0, csv::Position::line);
                return Err(format!("line {line} has {used} cells, and the heading {columns}").into());
            }
            &Some((_, columns)) => out.write_record(row.iter().chain(std::iter::repeat("")).take(columns))?,
        }
    }
    heading.ok_or("the file has no heading")?;
    Ok(out.into_inner()?)
}

/// The delimiter that gives the most of the first lines one number of cells, and that number.
fn shape(text: &str) -> (u8, usize) {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).take(HEAD_LINES).collect();
    let mut best = (0, b',', 1);
    for delimiter in *b"\t;|," {
        let widths: Vec<usize> =
            lines.iter().map(|line| cells(line, delimiter).len()).filter(|&width| width > 1).collect();
        for &width in &widths {
            let agreeing = widths.iter().filter(|&&other| other == width).count();
            if agreeing > best.0 && 2 * agreeing > lines.len() - 1 {
                best = (agreeing, delimiter, width);
            }
        }
    }
    (best.1, best.2)
}
