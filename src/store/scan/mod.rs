//! This module plans a search and runs it over a corpus, one morsel (up to 8,192 consecutive games of a segment) at a
//! time.
//!
//! A [`Plan`] splits an expression into stages of rising cost: header predicates, then the indexes, then replay of the
//! moves. A [`Scan`] takes each morsel through those stages and yields a [`Selection`] of its games. Indexes, limits
//! on the range of plies, and early exit only save work, and never change an answer.
//!
//! The rest of the module turns selections into results. [`PlyMatcher`] finds the plies at which an expression holds,
//! [`Matches`] lists the rows of a search in an [`Order`], [`TableScan`] gives the rows of SQL's tables, and
//! [`IdeaFinder`] chooses the diagrams of a worksheet. The module `people` groups the names in a corpus into people,
//! which the predicate `player` needs before a scan starts.

mod ideas;
mod listing;
mod people;
mod plan;
mod run;
mod tables;

pub use ideas::{Excerpt, IdeaFinder, SearchTerms};
pub use listing::ListedColumn;
pub use listing::batch_sizer::BatchSizer;
pub use listing::matches::Matches;
pub use listing::order::Order;
pub use listing::result_set::{Puzzle, PuzzleSet, ResultSet};
pub use listing::witness::ShownBy;
pub use people::{
    CareerReader, Careers, LastRatings, found_spellings, people_with_surname, players_where, spellings_where,
};
pub use plan::options::ScanOptions;
pub use plan::stored::{key_of, stored_conditions};
pub use plan::{Plan, ScanMetrics, Stages};
pub use run::driver::{GameFilter, Scan, Selection, games_scanned};
pub use run::found_games::FoundGames;
pub use run::plies::PlyFilter;
pub use run::ply_matcher::{PlyMatcher, Trace};
pub use run::ply_range::PlyRange;
pub use run::stored_games::for_each_stored_game;
pub use tables::column_builder::ClockRules;
pub use tables::sample::RowSample;
pub use tables::split::{SplitBy, SplitPart};
pub use tables::table_scan::{COUNT_COLUMN, EqualRows, TableScan, count_field};
pub use tables::tally::can_tally;

#[cfg(test)]
mod tests;
#[cfg(test)]
mod tree_tests;
#[cfg(test)]
mod value_tests;
