//! Plans a search and runs it over a corpus, one morsel (up to 8,192 consecutive games of a segment) at a time.
//!
//! A [`Plan`] splits an expression into stages of rising cost: header predicates, then the indexes, then replay of the
//! moves. A [`Scan`] takes each morsel through those stages and yields a [`Selection`] of its games. Indexes, windows
//! of plies and early exit only save work, and never change an answer.
//!
//! The rest of the module turns selections into results. [`PlyMatcher`] finds the plies at which an expression holds,
//! [`Matches`] lists the rows of a search in an [`Order`], [`TableScan`] gives the rows of SQL's tables, and
//! [`IdeaFinder`] chooses the diagrams of a worksheet.

mod annotations;
mod batch_sizer;
mod bounds;
mod column_builder;
mod driver;
mod found_games;
mod header_tests;
mod hit;
mod hits;
mod ideas;
mod listing;
mod matches;
mod material;
mod metrics;
mod options;
mod order;
mod people;
mod plan;
mod plies;
mod ply_batches;
mod pruning;
mod replay_stage;
mod row_batches;
mod shortlist;
mod sorted_runs;
mod sought;
mod stored_runs;
mod table;
mod tracer;
mod window;
mod witness;

pub use batch_sizer::BatchSizer;
pub use column_builder::ClockRules;
pub use driver::{GameFilter, Scan, Selection};
pub use found_games::FoundGames;
pub use ideas::{IdeaFinder, Passage, SearchTerms};
pub use matches::Matches;
pub use metrics::ScanMetrics;
pub use options::ScanOptions;
pub use order::Order;
pub use people::{
    CareerReader, Careers, LastRatings, found_spellings, people_around, players_where, spellings_where,
};
pub use plan::{Plan, Stages};
pub use plies::{PlyFilter, Stretch};
pub use table::TableScan;
pub use tracer::{PlyMatcher, Trace};

#[cfg(test)]
mod tests;
#[cfg(test)]
mod value_tests;
