//! The command line: one file a command.

mod cluster;
mod command;
mod compile;
mod confirm;
mod error;
mod explore;
#[cfg(feature = "sql")]
mod export;
mod files;
mod graph;
mod heatmap;
mod info;
mod join;
mod king_attack;
mod messages;
mod options;
mod output;
mod paradox;
mod power;
mod predicates;
mod progress;
mod rejects;
#[cfg(feature = "sql")]
mod script;
mod search;
#[cfg(feature = "sql")]
mod shell;
mod show;
#[cfg(feature = "sql")]
mod sql;
mod upkeep;
mod verify;

pub use self::command::main;
