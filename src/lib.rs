//! A columnar query engine for chess games.
//!
//! [`compile()`] turns PGN and other files of games into a [`Corpus`]. A [`Query`] in the predicate language searches it with
//! SIMD bitboard kernels, and with the default feature `sql` a `Session` runs SQL on it.
//! Results are [`arrow`] batches.
//!
//! ```
//! use plyscan::{CompileOptions, Corpus, Query};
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
//! # #[cfg(feature = "sql")] {
//! let session = plyscan::Session::new(&corpus, &plyscan::SessionOptions::default())?;
//! let rows = session.sql("SELECT eco, count(*) FROM games WHERE ever(score, 'queens_off') GROUP BY eco")?;
//! assert_eq!(rows.schema().field(0).name(), "eco");
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Without SQL, what only it uses is still compiled: a `cfg` on each such item would be noise.
#![cfg_attr(not(feature = "sql"), allow(dead_code, unused_imports))]

// A module uses only those above it. tests/product/layering.rs holds it to that.
mod error;

mod encoding;

mod wildcards;

mod fault;

mod memory;

mod ctrl_c;

mod parallel;

mod background;

mod chess;

mod pgn;

mod table;

mod openings;

mod language;

mod kernel;

mod measures;

mod columns;

mod corpus;

mod input;

mod compile;

mod scan;

mod edit;

mod analysis;

mod output;

#[cfg(feature = "sql")]
mod sql;

mod api;

#[cfg(feature = "sql")]
mod serve;

mod cli;

#[cfg(feature = "python")]
mod python;

#[cfg(any(test, feature = "fuzzing"))]
mod testing;

pub use arrow;

pub use self::analysis::explorer::ExploreOptions;
pub use self::analysis::report::{Dossier, DossierOptions};
pub use self::compile::{CompileOptions, Duplicate, Report, compile};
pub use self::corpus::{Corpus, Mode};
pub use self::edit::{Change, join};
pub use self::error::{Error, QueryError, QueryErrorKind, Result};
pub use self::language::{Library, Query, Ranking};
pub use self::measures::power::Weights;
pub use self::output::{WriteOptions, WriteSummary};
pub use self::scan::{Matches, Order};
#[cfg(feature = "sql")]
pub use self::sql::{Rows, Session, SessionOptions};

/// For the binary, the benchmarks and the fuzzers. Nothing here is promised.
#[doc(hidden)]
pub mod internals;
