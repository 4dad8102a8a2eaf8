//! This module defines the errors for a column that is unknown, has the wrong type or holds an invalid value.

use arrow::datatypes::DataType;
use plyscan_engine::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum ColumnError {
    #[error("expected a board, found {0}")]
    NotBoards(DataType),
    #[error("expected a score, found {0}")]
    NotScores(DataType),
    #[error("the tags column is not a map of text")]
    NotTags,
    #[error("column {column} is {found}, which cannot hold a bitboard")]
    NotBitboards { column: &'static str, found: DataType },
    #[error("column {0} has NULLs")]
    Nulls(&'static str),
    #[error("{text:?} has no meaning in column {column}")]
    Meaningless { column: &'static str, text: String },
    #[error("{table} has no column {name:?}; it has {}", known.join(", "))]
    Unknown { table: &'static str, name: String, known: Vec<String> },
}

impl Invalid for ColumnError {}

/// Converts an error of the Parquet library, and recovers one of plyscan's own that has travelled through it.
pub fn from_parquet(error: parquet::errors::ParquetError) -> crate::Error {
    match error {
        parquet::errors::ParquetError::External(inner) => crate::Error::from_boxed(inner),
        other => crate::Error::Invalid(other.to_string()),
    }
}
