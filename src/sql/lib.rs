//! This module runs SQL on a corpus, by adding tables, functions and rules to DataFusion. No other crate names
//! DataFusion.
//!
//! A [`Session`] parses text into a [`SqlStatement`], which is checked against the limits and rewritten where
//! DataFusion would misread it. The `Planner` plans the statement and returns its [`Rows`], which are computed on the
//! statement's own threads (`Workers`). The tables `games` and `plies` are each a `CorpusTable`, whose `ScanExec` takes
//! over the filters that plyscan's own scan can apply. Tables and functions reach the corpus through the session's
//! `Catalog`.

// The modules' documentation is for maintainers, who read it with `--document-private-items`.
#![allow(rustdoc::private_intra_doc_links)]

mod catalog;
#[cfg(feature = "cluster")]
pub mod cluster;
mod errors;
mod functions;
mod node_errors;
mod pushdown;
mod rules;
mod session;
mod syntax;
mod tables;
mod walk;

pub use errors::is_out_of_memory;
pub use plyscan_engine::{Error, Result};
pub use session::rows::Rows;
pub use session::{Session, SessionOptions};
pub use syntax::statement::SqlStatement;
