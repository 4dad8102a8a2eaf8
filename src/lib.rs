//! plyscan is a columnar query engine for chess games.
//!
//! [`compile()`] turns PGN and other files of games into a [`Corpus`]. A [`Query`] in the predicate language searches it with
//! SIMD bitboard kernels, and with the default feature `sql` a `Session` runs SQL on it.
//! Results are [`arrow`] batches.
//!
//! What the command does, a program can do with the same requests: [`SearchRequest`], [`ExploreOptions`],
//! [`DossierOptions`], [`CompileOptions`], `ExportRequest` and [`WriteOptions`]. Serde can fill in each of them, and
//! [`read_request`] lets their queries use your own definitions.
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

#![warn(missing_docs)]
// Without SQL, what only it uses is still compiled: a `cfg` on each such item would be noise.
#![cfg_attr(not(feature = "sql"), allow(dead_code, unused_imports))]

// A module uses only those above it. tests/product/layering.rs holds it to that.
mod request;

#[cfg(feature = "sql")]
mod serve;

mod cli;

#[cfg(feature = "python")]
mod python;

pub use arrow;
#[cfg(feature = "sql")]
pub use plyscan_sql::{Rows, Session, SessionOptions};
pub use plyscan_store::{
    AnalysisJob, AnalysisOptions, AnalysisPlan, Change, CompileOptions, Corpus, CorpusErrorKind, Dossier,
    DossierOptions, Duplicate, EngineOptions, Error, ExploreOptions, Heatmap, Interval, Library, Matches,
    Mode, NoveltyOptions, Occurrence, Order, PlanOptions, Plans, Preparation, PrepareOptions, PuzzleOptions,
    Query, QueryError, QueryErrorKind, Ranking, Repertoire, RepertoireGaps, RepertoireOptions,
    RepertoireSummary, Report, Result, SimilarOptions, SplitBy, Weights, WriteOptions, WriteSummary, compile,
    join, read_request,
};

#[cfg(feature = "sql")]
pub use self::request::{ExportRequest, ExportedTable, Sampling};
pub use self::request::{KingAttackStudy, ParadoxRequest, Predicate, SearchRequest, predicates};

/// These items serve the binary, the tests and the benchmarks. Nothing here is promised.
#[doc(hidden)]
pub mod internals;
