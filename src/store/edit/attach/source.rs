//! This module reads the table that is to be attached: it chooses the columns, checks their types, and gives their cells as
//! numbers, a batch at a time.

use std::fs::File;
use std::path::Path;

use arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchReader};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Float64Type, Int64Type, Schema};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use plyscan_engine::chess::ColumnName;
use plyscan_engine::real::Real;

use super::error::AttachError;
use crate::columns::TableKind;
use crate::columns::{BATCH_ROWS, UserColumn};
use crate::input::guarded;
use crate::scan::ListedColumn;
use crate::table::{is_parquet, read_typed};
use crate::{Error, Result};

/// The names of the two columns that say which position a row is for.
const KEYS: [&str; 2] = ["game_id", "ply"];

pub struct NumberTable<'a> {
    /// The name of the table in messages.
    origin: String,
    batches: Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>,
    /// The indices in a batch of [`KEYS`], and then of `columns`.
    indices: Vec<usize>,
    pub columns: Vec<UserColumn>,
    /// The number of rows that have been read.
    pub rows: u64,
}

/// Some rows of the table.
pub struct NumberBatch {
    /// The number of the first row, where the table's first is 1.
    pub first_row: u64,
    pub games: Vec<i64>,
    pub plies: Vec<i64>,
    pub columns: Vec<Vec<Real>>,
}

impl<'a> NumberTable<'a> {
    pub fn read(path: &'a Path, chosen: Option<&[String]>) -> Result<NumberTable<'a>> {
        let origin = path.display().to_string();
        if !is_parquet(path)? {
            let rows = read_typed(&[path.to_owned()], None)?.rows;
            return NumberTable::new(&origin, &rows.schema(), std::iter::once(Ok(rows)), chosen);
        }
        let file = File::open(path).map_err(Error::at(path))?;
        let open =
            || Ok(ParquetRecordBatchReaderBuilder::try_new(file)?.with_batch_size(BATCH_ROWS).build()?);
        let mut reader = guarded(open).map_err(|error| Error::input(&origin, error))?;
        let schema = reader.schema();
        let batches = std::iter::from_fn(move || {
            guarded(|| reader.next().transpose())
                .map_err(|error| Error::input(path.display(), error))
                .transpose()
        });
        NumberTable::new(&origin, &schema, batches, chosen)
    }

    pub fn new(
        origin: &str,
        schema: &Schema,
        batches: impl Iterator<Item = Result<RecordBatch>> + 'a,
        chosen: Option<&[String]>,
    ) -> Result<NumberTable<'a>> {
        let indices = column_indices(schema, chosen).map_err(|fault| Error::input(origin, fault))?;
        let column =
            |&index: &usize| user_column(schema.field(index)).map_err(|fault| Error::input(origin, fault));
        let columns = indices[KEYS.len()..].iter().map(column).collect::<Result<_>>()?;
        Ok(NumberTable { origin: origin.to_owned(), batches: Box::new(batches), indices, columns, rows: 0 })
    }

    pub fn error(&self, fault: AttachError) -> Error {
        Error::input(&self.origin, fault)
    }

    pub fn next_batch(&mut self) -> Result<Option<NumberBatch>> {
        let Some(batch) = self.batches.next().transpose()? else { return Ok(None) };
        let first_row = self.rows + 1;
        self.rows += batch.num_rows() as u64;
        let numbers = |&index: &usize| self.numbers(batch.schema_ref().field(index), batch.column(index));
        let mut columns: Vec<Vec<Real>> = self.indices.iter().map(numbers).collect::<Result<_>>()?;
        let mut ids = |name: &str| {
            let whole = |(row, value): (u64, Real)| {
                value.whole().ok_or_else(|| self.error(AttachError::BadId { row, name: name.to_owned() }))
            };
            (first_row..).zip(columns.remove(0)).map(whole).collect::<Result<Vec<i64>>>()
        };
        let (games, plies) = (ids(KEYS[0])?, ids(KEYS[1])?);
        Ok(Some(NumberBatch { first_row, games, plies, columns }))
    }

    fn numbers(&self, field: &Field, cells: &ArrayRef) -> Result<Vec<Real>> {
        if is_whole(field.data_type()) {
            let integers = cast(cells, &DataType::Int64)?;
            let mut known = integers.as_primitive::<Int64Type>().iter().flatten();
            // The cast makes NULL of what does not fit.
            if integers.null_count() > cells.logical_null_count()
                || known.any(|integer| integer.unsigned_abs() > Real::GREATEST_WHOLE)
            {
                return Err(self.error(AttachError::TooLarge(field.name().clone())));
            }
        }
        let floats = cast(cells, &DataType::Float64)?;
        Ok(floats
            .as_primitive::<Float64Type>()
            .iter()
            .map(|float| float.map_or(Real::UNKNOWN, Real::from_float))
            .collect())
    }
}

/// Returns the indices of [`KEYS`], and then of the columns that are chosen. Without a choice, those are all others.
fn column_indices(schema: &Schema, chosen: Option<&[String]>) -> Result<Vec<usize>, AttachError> {
    let names: Vec<String> = schema.fields().iter().map(|field| field.name().trim().to_lowercase()).collect();
    let index_of = |name: &str| {
        let name = name.trim().to_lowercase();
        match (0..names.len()).filter(|&index| names[index] == name).collect::<Vec<_>>()[..] {
            [index] => Ok(index),
            [] => Err(AttachError::Lacks { name, known: names.join(", ") }),
            _ => Err(AttachError::Twice(name)),
        }
    };
    let mut indices = vec![index_of(KEYS[0])?, index_of(KEYS[1])?];
    if let Some(field) =
        indices.iter().map(|&index| schema.field(index)).find(|field| !is_number(field.data_type()))
    {
        return Err(AttachError::NotIds { name: field.name().clone(), found: field.data_type().clone() });
    }
    for name in chosen.unwrap_or(&names).iter().filter(|name| chosen.is_some() || !numbers_the_rows(name)) {
        let index = index_of(name)?;
        if !indices.contains(&index) {
            indices.push(index);
        }
    }
    if indices.len() == KEYS.len() { Err(AttachError::NoColumns) } else { Ok(indices) }
}

/// Returns whether this is the name under which pandas or R saves the numbers of a frame's rows.
fn numbers_the_rows(name: &str) -> bool {
    matches!(name, "" | "column_1" | "column1" | "unnamed: 0" | "__index_level_0__")
}

fn user_column(field: &Field) -> Result<UserColumn> {
    let name = ColumnName::new(field.name())?;
    if ListedColumn::named(name.as_str()).is_ok() || TableKind::Moves.column(name.as_str()).is_ok() {
        Err(AttachError::BuiltIn(name.to_string()).into())
    } else if is_number(field.data_type()) {
        Ok(UserColumn { name, whole: is_whole(field.data_type()) })
    } else {
        Err(AttachError::NotNumbers { name: name.to_string(), found: field.data_type().clone() }.into())
    }
}

fn is_number(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_number(values),
        _ => data_type.is_numeric() || is_whole(data_type),
    }
}

/// A boolean counts as 0 or 1. A column without any value has no type, and fits whole numbers as well as others.
fn is_whole(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_whole(values),
        _ => data_type.is_integer() || matches!(data_type, DataType::Boolean | DataType::Null),
    }
}
