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
mod help;
mod info;
mod join;
mod king_attack;
mod messages;
mod options;
mod output;
mod paradox;
mod players;
mod power;
mod predicates;
mod progress;
mod rejects;
mod report;
#[cfg(feature = "sql")]
mod script;
mod search;
#[cfg(feature = "sql")]
mod serve;
#[cfg(feature = "sql")]
mod shell;
#[cfg(feature = "sql")]
mod shell_commands;
mod show;
#[cfg(feature = "sql")]
mod sql;
mod upkeep;
mod verify;

pub use self::command::main;
