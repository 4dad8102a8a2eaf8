//! This module implements `plyscan attach`, which adds the user's own columns to `plies`, and drops them.

use std::path::PathBuf;

use plyscan_store::output::counted;

use crate::cli::args::options::CorpusArgs;
use crate::{Change, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// A Parquet or CSV file with the columns game_id and ply, and columns of numbers
    #[arg(required_unless_present = "drop")]
    file: Option<PathBuf>,
    /// Attach only these columns of the file, with commas between them
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Option<Vec<String>>,
    /// Remove the column with this name
    #[arg(long, value_name = "NAME", conflicts_with_all = ["file", "columns"])]
    drop: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let CorpusArgs { path, confirmation } = &self.corpus;
        if let Some(file) = &self.file {
            let change = Change::attach(path, file, self.columns.as_deref())?;
            let what =
                format!("attach {} to {}", change.columns().join(", "), counted(change.games(), "game"));
            return confirmation.commit(change, &what);
        }
        let name = self.drop.unwrap_or_default();
        confirmation.commit(Change::drop_column(path, &name)?, &format!("remove the column {name}"))
    }
}
