//! This module checks that a command line neither overwrites a file that it reads, nor names one file for two outputs.
//!
//! The check runs before every subcommand. It looks at each argument of the type [`PathBuf`], so a subcommand needs no
//! code of its own for it.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use plyscan_store::corpus::ProtectedPaths;
use plyscan_store::wildcards;

use crate::Result;
use crate::cli::error::CommandError;

/// The ids of the arguments that name an output. Every other path counts as an input, so a new argument is protected by
/// default.
const OUTPUTS: [&str; 3] = ["output", "svg", "list_duplicates"];

/// Checks the outputs, and returns the inputs so that later writes can be checked against them too. `command` holds the
/// subcommand's arguments, which include the global ones.
pub fn check(command: &ArgMatches) -> Result<ProtectedPaths> {
    let (protected, mut outputs) = (ProtectedPaths::default(), Vec::new());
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
