//! Tables, functions and rules for DataFusion. No other module names it.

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
mod ignored;
mod limits;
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
