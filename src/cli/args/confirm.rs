//! Tells the user what a prepared [`Change`] will do to a corpus, and commits it if they agree.
//!
//! The user is asked only if standard input is a terminal and `--yes` is absent, so a script never waits for an answer.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use plyscan_store::edit::Change;

use crate::cli::error::CommandError;
use crate::cli::terminal::messages::{say, warn};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Confirmation {
    /// Do not ask on a terminal
    #[arg(short, long)]
    yes: bool,
}

/// A corpus that a command changes in place.
#[derive(clap::Args)]
pub struct CorpusArgs {
    /// The corpus folder
    #[arg(value_name = "CORPUS")]
    pub path: PathBuf,
    #[command(flatten)]
    pub consent: Confirmation,
}

impl Confirmation {
    /// Announces `change`, asks for confirmation where that is needed, and commits it. `what` completes the sentence
    /// "this will ...", as in "remove 3 games".
    pub fn commit(&self, change: Change, what: &str) -> Result<()> {
        change.warnings().iter().for_each(warn);
        if change.is_idle() {
            say(format!("nothing to do: this would {what}"));
            return Ok(());
        }
        say(format!("this will {what}"));
        if !self.yes && io::stdin().is_terminal() && !agrees()? {
            return Err(CommandError::Declined.into());
        }
        change.commit()?;
        say("done");
        Ok(())
    }
}

fn agrees() -> Result<bool> {
    let mut answer = String::new();
    let asked = write!(io::stderr(), "go on? [y/N] ").and_then(|()| io::stdin().read_line(&mut answer));
    asked.map_err(Error::at(Path::new("the terminal")))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
