//! This module implements the `plyscan` command line, which is a front end to the library.
//!
//! [`main`] parses the arguments and calls the subcommand. Most subcommands have a module of their own, with a clap
//! struct `Args` and its method `run`. They share groups of arguments: `Source` and `Target` name the corpus to read or
//! write, `Output` says where results go, and `Confirmation` asks before a corpus is changed. A command has only the
//! flags that it uses, besides `--threads`. It fills in one of the library's requests, and prints the result.
//!
//! Clap prints the doc comments of these structs and their fields as the help, so users see any change to them.

mod args;
mod command;
mod commands;
mod error;
#[cfg(feature = "sql")]
mod script;
#[cfg(feature = "sql")]
mod shell;
mod terminal;

pub use self::command::main;
