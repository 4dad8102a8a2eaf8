//! Builds the command with which this process starts another plyscan.
//!
//! The current executable is not always plyscan: in the Python package it is the interpreter, which needs arguments of
//! its own.

use std::ffi::OsString;
use std::io;
use std::process::Command;

#[derive(Clone)]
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
