//! Tables, functions and rules for DataFusion. No other module names it.

mod catalog;
#[cfg(feature = "cluster")]
pub mod cluster;
mod config;
mod errors;
mod functions;
mod game_filter;
mod graph_tables;
mod provider;
mod pushdown;
mod read_plies;
mod register;
mod scan_exec;
mod session;
mod shared_replay;
mod source;
mod streamed;
mod table;
mod table_functions;

pub use session::{Rows, Session, SessionOptions};
