//! A columnar query engine for chess games.
//!
//! [`compile`] turns PGN into a [`Corpus`]. A [`Query`] in the predicate language searches it with
//! SIMD bitboard kernels, and a [`Session`] runs SQL on it. Results are [`arrow`] batches.
//!
//! ```
//! use plyscan::{CompileOptions, Corpus, Query, Session, SessionOptions};
//!
//! let folder = tempfile::tempdir()?;
//! let report = plyscan::compile(&["data/sample.pgn"], &folder, &CompileOptions::default())?;
//! let corpus = Corpus::open(&folder)?;
//! assert_eq!(corpus.games(), report.games);
//!
//! let query = Query::parse("InPhase(passed_pawn(white) and queens_off, endgame)")?;
//! let mut found = 0;
//! for batch in corpus.search(&query) {
//!     found += batch?.num_rows() as u64;
//! }
//! assert_eq!(found, corpus.count(&query)?);
//!
//! let session = Session::new(&corpus, &SessionOptions::default())?;
//! let rows = session.sql("SELECT eco, count(*) FROM games WHERE ever(score, 'queens_off') GROUP BY eco")?;
//! assert_eq!(rows.schema().field(0).name(), "eco");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A module uses only those above it.
mod error;

mod chess;

mod pgn;

mod language;

mod kernel;

mod measures;

mod corpus;

mod compile;

mod scan;

mod analysis;

mod sql;

mod report;

mod cli;

#[cfg(feature = "python")]
mod python;

#[cfg(test)]
mod testing;

pub use arrow;

pub use self::compile::{CompileOptions, Report, compile};
pub use self::corpus::{Corpus, Mode};
pub use self::error::{Error, Result};
pub use self::language::{Library, Query, QueryError};
pub use self::scan::Matches;
pub use self::sql::{Rows, Session, SessionOptions};

/// For the binary, the benchmarks and the fuzzers. Nothing here is promised.
#[doc(hidden)]
pub mod internals;
