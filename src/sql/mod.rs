//! Tables, functions and rules for DataFusion. No other module names it.

mod catalog;
#[cfg(feature = "cluster")]
pub mod cluster;
mod config;
mod errors;
mod functions;
mod graph_tables;
mod pushdown;
mod read_plies;
mod scan_exec;
mod session;
mod shared_replay;
mod streamed;
mod table;
mod table_functions;

pub use session::{Rows, Session, SessionOptions};
pub use table::TableKind;
