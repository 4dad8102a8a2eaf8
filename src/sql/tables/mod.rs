//! This module provides the tables and the table functions that SQL can read.
//!
//! `games` and `plies` are each a `CorpusTable`, and a table that is computed from their rows is a `DerivedTable`. Both
//! read the corpus through plyscan's own scan, so every page that they read is checked.

pub mod corpus_table;
pub mod derived_table;
pub mod doubtful_headings;
pub mod provider;
pub mod read_plies;
pub mod scan_exec;
mod stored_plies;
pub mod table_functions;
mod user_tables;
