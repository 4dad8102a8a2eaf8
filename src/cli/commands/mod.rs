//! Each file here is one command: its arguments, and the call of the library that carries it out.

pub mod cluster;
pub mod compile;
pub mod edit;
pub mod explore;
#[cfg(feature = "sql")]
pub mod export;
pub mod heatmap;
pub mod info;
pub mod join;
pub mod players;
pub mod predicates;
pub mod rejects;
pub mod report;
pub mod search;
#[cfg(feature = "sql")]
pub mod serve;
pub mod show;
#[cfg(feature = "sql")]
pub mod sql;
pub mod verify;
