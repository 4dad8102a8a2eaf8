//! Holds the files that a command line writes against those that it reads.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::error::CommandError;
use crate::corpus::Protected;
use crate::{Result, wildcards};

/// The arguments that name an output. Every other path is taken as read, so that a new one is safe.
const OUTPUTS: [&str; 3] = ["output", "svg", "list_duplicates"];

/// Gives the files that are read. `command` is the subcommand's arguments, which hold the common ones too.
pub fn check(command: &ArgMatches) -> Result<Protected> {
    let (protected, mut outputs) = (Protected::default(), Vec::new());
    protected.add("-");
    for id in command.ids() {
        let Ok(Some(paths)) = command.try_get_many::<PathBuf>(id.as_str()) else { continue };
        for path in paths {
            if OUTPUTS.contains(&id.as_str()) {
                outputs.push(path.as_path());
            } else {
                // A pattern that matches nothing is reported where it is read.
                wildcards::expand(path).unwrap_or_default().iter().for_each(|path| protected.add(path));
            }
        }
    }
    for (index, &output) in outputs.iter().enumerate() {
        protected.check(output)?;
        if output != Path::new("-") && outputs[..index].contains(&output) {
            return Err(CommandError::OutputTwice(output.to_owned()).into());
        }
    }
    Ok(protected)
}
