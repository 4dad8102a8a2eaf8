//! Tables, functions and rules for DataFusion. No other module names it.

mod catalog;
#[cfg(feature = "cluster")]
pub mod cluster;
mod errors;
mod functions;
mod pushdown;
mod read_plies;
mod rejects;
mod scan_exec;
mod session;
mod shared_replay;
mod table;
mod table_functions;

pub use session::{Rows, Session, SessionOptions};
pub use table::TableKind;
