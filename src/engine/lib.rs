//! This crate is the query engine of plyscan. It has boards, PGN, the query language, and the vector kernels that
//! evaluate a query.
//!
//! Nothing here knows a corpus or a table of results, so this crate compiles before Arrow and DataFusion do. Programs
//! should depend on the crate `plyscan`, which exports the items that this root does. The modules are public only for
//! plyscan's other crates, and promise nothing.

// The modules' documentation is for maintainers, who read it with `--document-private-items`.
#![allow(rustdoc::private_intra_doc_links)]

// A module uses only those above it. tests/product/layering.rs holds it to that.
pub mod error;

pub mod bits;

pub mod real;

pub mod encoding;

pub mod chess;

pub mod cpu;

pub mod tablebases;

pub mod pgn;

pub mod language;

pub mod kernel;

pub mod measures;

pub mod testing;

pub use self::error::{CorpusErrorKind, Error, QueryError, QueryErrorKind, Result};
pub use self::language::{Library, Query, Ranking};
pub use self::measures::power::Weights;
