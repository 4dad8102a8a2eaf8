//! How this process starts another plyscan. In the Python package, the running program is Python.

use std::ffi::OsString;
use std::io;
use std::process::Command;

#[derive(Clone)]
pub struct Launcher {
    program: OsString,
    /// These stand before plyscan's own arguments.
    arguments: Vec<OsString>,
}

impl Launcher {
    /// `words` are a program and its first arguments. If there are none, the running program is plyscan.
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
