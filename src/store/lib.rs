//! This crate is the database of plyscan. It compiles games into a corpus, searches and changes that, and writes the
//! results.
//!
//! Results are Arrow batches. Nothing here knows SQL, so this crate compiles while DataFusion does. Programs should
//! depend on the crate `plyscan`, which exports the items that this root does. The modules are public only for
//! plyscan's other crates, and promise nothing.

// The modules' documentation is for maintainers, who read it with `--document-private-items`.
#![allow(rustdoc::private_intra_doc_links)]

// A module uses only those above it. tests/product/layering.rs holds it to that.
pub mod urls;

pub mod wildcards;

mod cache_folder;

pub mod database_files;

mod fault;

mod wording;

pub mod memory;

pub mod ctrl_c;

pub mod parallel;

pub mod background;

pub mod remote;

pub mod deserialize;

pub mod uci;

pub mod table;

pub mod openings;

pub mod columns;

pub mod corpus;

pub mod scan;

mod input;

pub mod compile;

pub mod edit;

pub mod analysis;

pub mod output;

pub mod api;

pub mod testing;

pub use plyscan_engine::{
    CorpusErrorKind, Error, Library, Query, QueryError, QueryErrorKind, Ranking, Result, Weights,
};

pub use self::analysis::explorer::{ExploreOptions, Interval};
pub use self::analysis::heatmap::Heatmap;
pub use self::analysis::novelty::NoveltyOptions;
pub use self::analysis::plans::{PlanOptions, Plans};
pub use self::analysis::prepare::{Preparation, PrepareOptions};
pub use self::analysis::puzzles::PuzzleOptions;
pub use self::analysis::repertoire::{Repertoire, RepertoireGaps, RepertoireOptions, RepertoireSummary};
pub use self::analysis::report::{Dossier, DossierOptions};
pub use self::analysis::similar::SimilarOptions;
pub use self::analysis::themes::Occurrence;
pub use self::compile::{CompileOptions, Duplicate, Report, compile};
pub use self::corpus::{Corpus, Mode};
pub use self::deserialize::read_request;
pub use self::edit::{AnalysisJob, AnalysisOptions, AnalysisPlan, Change, join};
pub use self::output::{WriteOptions, WriteSummary};
pub use self::scan::{Matches, Order, SplitBy};
pub use self::uci::EngineOptions;
