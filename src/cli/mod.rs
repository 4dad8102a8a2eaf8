//! Implements the `plyscan` command line, which is a front end to the library.
//!
//! [`main`] parses the arguments and calls the subcommand. Most subcommands have a module of their own, with a clap
//! struct `Args` and its method `run`. They share groups of arguments: `Global` has the flags of all commands, `Source`
//! and `Target` name the corpus to read or write, `Output` says where results go, and `Confirmation` asks before a
//! corpus is changed.
//!
//! Clap prints the doc comments of these structs and their fields as the help, so users see any change to them.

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
