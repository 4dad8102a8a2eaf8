//! This module restores boards, scores and bitboards that another program has saved under other types.
//!
//! pandas, polars and DuckDB keep the values, but not always their Arrow types: a board comes back as
//! plain binary, the numbers in a score in other widths, and a bitboard as a signed integer. Our
//! functions accept those types, and call [`restored`] before they read the values.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StructArray, new_null_array};
use arrow::compute::{CastOptions, cast, cast_with_options};
use arrow::datatypes::{DataType, Int64Type, UInt64Type};
use arrow::error::ArrowError;
use plyscan_store::columns::{board, score};

use crate::Result;
use crate::errors::SqlError;

pub fn may_be_board(data_type: &DataType) -> bool {
    *data_type == board::TYPE
        || matches!(data_type, DataType::Binary | DataType::LargeBinary | DataType::BinaryView)
}

/// Whether the type is a struct with the fields of a score (the moves of a game), in any order and of any types.
pub fn may_be_score(data_type: &DataType) -> bool {
    let (DataType::Struct(given), DataType::Struct(wanted)) = (data_type, score::data_type()) else {
        return false;
    };
    wanted.iter().all(|field| given.find(field.name()).is_some())
}

/// Gives a column of boards or of scores its own type. Any other column is returned as it is.
pub fn restored(column: ArrayRef) -> Result<ArrayRef> {
    if may_be_board(column.data_type()) {
        boards(column)
    } else if may_be_score(column.data_type()) && !score::is_score(column.data_type()) {
        scores(column.as_struct())
    } else {
        Ok(column)
    }
}

/// Casts integers to bitboards. A negative integer keeps its bits, and so has h8, the highest bit.
pub fn bitboards(integers: &dyn Array) -> Result<ArrayRef, ArrowError> {
    if !integers.data_type().is_signed_integer() {
        return exact_cast(integers, &DataType::UInt64);
    }
    let signed = exact_cast(integers, &DataType::Int64)?;
    Ok(Arc::new(signed.as_primitive::<Int64Type>().unary::<_, UInt64Type>(i64::cast_unsigned)))
}

/// Casts a column, and reports a value that does not fit as an overflow. Arrow's usual cast would make that value NULL.
pub fn exact_cast(values: &dyn Array, target: &DataType) -> Result<ArrayRef, ArrowError> {
    let options = CastOptions { safe: false, ..CastOptions::default() };
    cast_with_options(values, target, &options).map_err(|error| match error {
        ArrowError::CastError(detail) => ArrowError::ArithmeticOverflow(detail),
        other => other,
    })
}

fn boards(column: ArrayRef) -> Result<ArrayRef> {
    if *column.data_type() == board::TYPE {
        return Ok(column);
    }
    let bytes = cast(&column, &DataType::LargeBinary)?;
    Ok(exact_cast(&bytes, &board::TYPE).map_err(|_| SqlError::NotABoard)?)
}

fn scores(given: &StructArray) -> Result<ArrayRef> {
    let DataType::Struct(fields) = score::data_type() else { return Err(SqlError::NotAScore.into()) };
    let mut columns = Vec::new();
    for field in &fields {
        let column = given.column_by_name(field.name()).ok_or(SqlError::NotAScore)?;
        // A program that sees only NULL in a field has to guess its type.
        let column = if column.logical_null_count() == column.len() {
            new_null_array(field.data_type(), column.len())
        } else if *field.data_type() == board::TYPE {
            boards(column.clone())?
        } else {
            exact_cast(column, field.data_type()).map_err(|_| SqlError::NotAScore)?
        };
        columns.push(column);
    }
    Ok(Arc::new(StructArray::try_new(fields, columns, given.nulls().cloned())?))
}
