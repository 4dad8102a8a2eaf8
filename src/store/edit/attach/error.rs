//! This module defines the reasons why a table cannot be attached, or a column dropped.

use arrow::datatypes::DataType;
use plyscan_engine::chess::{ColumnName, GameId};
use plyscan_engine::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum AttachError {
    #[error("it has no column {name:?}; it has {known}")]
    Lacks { name: String, known: String },
    #[error("it has the column {0:?} twice")]
    Twice(String),
    #[error("it has no column of numbers beside game_id and ply")]
    NoColumns,
    #[error("it has no rows")]
    NoRows,
    #[error("{0:?} is the name of a built-in column; rename it, or choose the others with --columns")]
    BuiltIn(String),
    #[error(
        "the column {name:?} holds {}, and only numbers can be attached; choose the others with --columns",
        described(found)
    )]
    NotNumbers { name: String, found: DataType },
    #[error("the column {name:?} holds {}, and not whole numbers", described(found))]
    NotIds { name: String, found: DataType },
    #[error("row {row} has no whole number in the column {name}")]
    BadId { row: u64, name: String },
    #[error("the column {0:?} has an integer past 2^53, which cannot be stored exactly")]
    TooLarge(String),
    #[error("row {row} is for ply {ply} of game {game}, and the corpus has no such game")]
    NoSuchGame { row: u64, game: i64, ply: i64 },
    #[error("row {row} is for ply {ply} of game {game}, which has only the plies 0 to {last}")]
    NoSuchPly { row: u64, game: i64, ply: i64, last: u16 },
    #[error("it has two rows for ply {ply} of game {game}")]
    Repeated { game: GameId, ply: u16 },
    #[error("a corpus can have at most {0} columns of yours")]
    TooManyColumns(usize),
    #[error("the index {index:?} reads the column {column}; drop that index first")]
    Indexed { column: ColumnName, index: String },
}

impl Invalid for AttachError {}

fn described(data_type: &DataType) -> String {
    if data_type.is_string() { "text".to_owned() } else { format!("values of the type {data_type}") }
}
