//! Each file here holds one command, or a few of one kind: the arguments, and the call of the library.

pub mod cluster;
pub mod compile;
pub mod explore;
#[cfg(feature = "sql")]
pub mod export;
pub mod graph;
pub mod heatmap;
pub mod info;
pub mod measures;
pub mod players;
pub mod predicates;
pub mod preparation;
pub mod puzzles;
pub mod repertoire;
pub mod report;
pub mod search;
#[cfg(feature = "sql")]
pub mod serve;
pub mod show;
#[cfg(feature = "sql")]
pub mod sql;
pub mod upkeep;
