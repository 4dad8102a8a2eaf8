//! The planner and the executor: header predicates, then the skip index, then replay.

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
