//! This module implements `plyscan index`, which adds, lists and drops the indexes on conditions.
//!
//! An index changes no game and no answer, so the command asks for no confirmation.

use std::path::PathBuf;

use plyscan_store::edit::Change;
use plyscan_store::output::counted;

use crate::cli::args::options::LibraryFlag;
use crate::cli::args::output::Output;
use crate::cli::terminal::{commit_with_progress, say};
use crate::{Corpus, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true).args(["condition", "themes", "list", "drop"]))]
pub struct Args {
    /// The corpus folder
    #[arg(value_name = "CORPUS")]
    path: PathBuf,
    /// The condition whose answer is stored
    condition: Option<String>,
    /// Store the answers of all built-in themes, for both sides
    #[arg(long)]
    themes: bool,
    /// List the indexes
    #[arg(long)]
    list: bool,
    /// Remove the index that --list shows under this name
    #[arg(long, value_name = "NAME")]
    drop: Option<String>,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.list {
            return self.output.write_batch(Corpus::open(&self.path)?.indexes()?);
        }
        if let Some(name) = &self.drop {
            Change::drop_index(&self.path, name)?.commit()?;
            say("dropped the index");
            return Ok(());
        }
        let change = match &self.condition {
            Some(condition) => Change::index(&self.path, &self.library.query(condition)?)?,
            None => Change::index_themes(&self.path)?,
        };
        if change.is_idle() {
            say("the corpus already has this index");
            return Ok(());
        }
        let games = counted(change.games(), "game");
        commit_with_progress(change)?;
        say(format!("indexed {games}"));
        Ok(())
    }
}
