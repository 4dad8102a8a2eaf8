//! This module implements `plyscan similar`, which lists the games that come nearest to a position.

use crate::cli::args::options::{LibraryFlag, Source, warn_of_names};
use crate::cli::args::output::GameOutput;
use crate::cli::commands::search::write_matches;
use crate::cli::terminal::say;
use crate::{Result, SimilarOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// A FEN, or the moves that lead to the position
    #[arg(required = true)]
    position: Vec<String>,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// List so many games [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Also try the board with its colours reversed
    #[arg(long, alias = "either-color")]
    either_colour: bool,
    /// The columns, with commas between them: those of search, distance and reversed
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Option<Vec<String>>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = SimilarOptions::default();
        options.filter = self.library.filter(&self.filter)?;
        options.limit = self.limit;
        options.columns = self.columns;
        options.either_colour = self.either_colour;
        let corpus = self.source.open()?;
        let matches = corpus.similar(&self.position.join(" "), &options)?;
        if write_matches(matches, options.columns.is_some(), &self.output.resolve())? == 0
            && self.limit != Some(0)
        {
            say(corpus.explain_empty(&options.filter.clone().unwrap_or_default())?);
        }
        warn_of_names(&corpus, options.filter.as_ref())
    }
}
