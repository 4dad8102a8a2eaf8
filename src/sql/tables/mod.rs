//! The tables and the table functions that SQL can read.

pub mod corpus_table;
pub mod derived_table;
pub mod graph_tables;
pub mod morsel_table;
pub mod provider;
pub mod read_plies;
pub mod scan_exec;
pub mod source;
pub mod stored_plies;
pub mod streamed;
pub mod table_functions;
pub mod user_tables;
