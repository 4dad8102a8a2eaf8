//! This module defines the settings that the user chooses when starting a server. They do not change while it runs.

use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use plyscan_sql::SessionOptions;
use plyscan_store::openings::Openings;
use plyscan_store::uci::EnginePool;

use super::token::AccessToken;

pub struct ServerSettings {
    /// The port to listen on, or 0 for any free port.
    pub port: u16,
    pub token: AccessToken,
    /// The longest time that one request may take.
    pub time_limit: Duration,
    /// The table that names the positions of the explorer.
    pub openings: Arc<Openings>,
    /// The options of SQL sessions. Their threads, library and weights apply to every request, and not only to SQL.
    pub session: SessionOptions,
    /// The memory limit in bytes for the sorts, groupings and joins of all SQL statements together.
    pub sql_memory_limit: usize,
    /// The engines that evaluate positions and find puzzles, if the user has named a program.
    pub engines: Option<EnginePool>,
    /// The launcher that starts the processes which run SQL.
    pub launcher: Launcher,
}

/// The command with which this process starts another plyscan. The current executable is not always plyscan: in the
/// Python package it is the interpreter, which needs arguments of its own.
pub struct Launcher {
    program: OsString,
    /// The arguments that come before plyscan's own.
    arguments: Vec<OsString>,
}

impl Launcher {
    /// Creates a launcher from a program and its first arguments. If `words` is empty, the current executable is used.
    pub fn new(words: &[OsString]) -> io::Result<Launcher> {
        Ok(match words.split_first() {
            Some((program, arguments)) => {
                Launcher { program: program.clone(), arguments: arguments.to_vec() }
            }
            None => Launcher { program: std::env::current_exe()?.into(), arguments: Vec::new() },
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }
}
