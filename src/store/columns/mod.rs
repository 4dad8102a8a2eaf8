//! This module defines the Arrow columns of the tables `games`, `plies`, `moves` and `nodes`: their names, types and values.
//!
//! The Parquet files of a corpus, the results of a search and the SQL tables are all built from these definitions, so
//! they agree. [`TableKind`] lists the columns of a table. Each is a [`Column`], which wraps a [`GameColumn`] for a
//! value of the game, a [`PlyColumn`] for a stored value of a position, or a [`MoveColumn`] for a detail of the last
//! move. [`Categories`] encodes text columns as dictionaries for output.

pub mod annotations;
mod attached;
mod before;
pub mod board;
mod categories;
mod error;
mod game;
mod header;
pub mod import;
mod line;
mod of_move;
mod ply;
pub mod reshape;
pub mod score;
mod table;
mod table_builder;
mod texts;
mod training;

pub use self::attached::{AnalysisColumn, AnalysisColumnBuilder, UserColumn};
pub use self::before::BeforeColumn;
pub use self::categories::Categories;
pub use self::error::{ColumnError, from_parquet};
pub use self::game::{GameColumn, event_kind_array, read_tags, tag_pairs, timestamp};
pub use self::header::HeaderColumn;
pub use self::line::LineColumn;
pub use self::of_move::{MoveColumn, MoveColumnBuilder};
pub use self::ply::{PlyColumn, PlyRows};
pub use self::table::{
    BATCH_BYTES, BATCH_ROWS, Batches, Column, MoverColumn, TableKind, batches_or_error, row_bytes,
};
pub use self::table_builder::TableBuilder;
pub use self::texts::{MoveTexts, Texts};
pub use self::training::{TrainingColumn, TrainingColumnBuilder};
