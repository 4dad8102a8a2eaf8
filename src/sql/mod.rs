//! Runs SQL on a corpus, by adding tables, functions and rules to DataFusion. No other module names DataFusion.
//!
//! A [`Session`] parses text into a [`SqlStatement`], which is checked against the limits and rewritten where
//! DataFusion would misread it. The `Planner` plans the statement and returns its [`Rows`], which are computed on the
//! statement's own threads (`Workers`). The tables `games` and `plies` are each a `CorpusTable`, whose `ScanExec` takes
//! over the filters that plyscan's own scan can apply. Tables and functions reach the corpus through the session's
//! `Catalog`.

mod batch_size;
mod bitboard_syntax;
mod catalog;
#[cfg(feature = "cluster")]
pub mod cluster;
mod config;
mod copy;
mod derived_table;
mod dialect;
mod errors;
mod functions;
mod game_filter;
mod graph_tables;
mod grouping_positions;
mod ignored;
mod limits;
mod long_integers;
mod memory;
mod merged_columns;
mod morsel_bounds;
mod morsel_table;
mod narrowing;
mod planner;
mod provider;
mod pushdown;
mod read_plies;
mod register;
mod row_values;
mod rows;
mod rules;
mod scan_exec;
mod session;
mod source;
mod spill;
mod staged_files;
mod statement;
mod stored_plies;
mod streamed;
mod syntax_tree;
mod table;
mod table_functions;
mod user_tables;
mod workers;

pub use errors::is_out_of_memory;
pub use rows::Rows;
pub use session::{Session, SessionOptions};
pub use statement::SqlStatement;
