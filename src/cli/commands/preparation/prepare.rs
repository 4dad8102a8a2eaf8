//! This module implements `plyscan prepare`, which ranks the lines to aim at against an opponent.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::write_report;
use crate::cli::args::options::{LibraryFlag, Source};
use crate::cli::args::output::{Output, report_format_parser};
use crate::cli::terminal::say;
use crate::{PrepareOptions, Repertoire, Result};

const TABLE_COLUMNS: [&str; 9] =
    ["games", "likelihood", "score", "expected", "shortfall", "blitz", "evidence", "game_id", "line"];

#[derive(clap::Args)]
#[command(mut_arg("format", |format| {
    format.value_parser(report_format_parser("The lines as variations with their figures, and the model games"))
}))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The opponent, such as 'Magnus Carlsen'; `plyscan players` lists the names
    #[arg(long, value_name = "NAME")]
    against: String,
    /// Your own colour
    #[arg(long = "as", value_name = "COLOUR", value_parser = ["white", "black"], ignore_case = true)]
    side: String,
    /// Only the opponent's games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Take your own moves from this file of games with variations, or corpus
    #[arg(long, value_name = "FILE")]
    repertoire: Option<PathBuf>,
    /// List so many lines [default: 10]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = PrepareOptions::default();
        options.against = self.against;
        options.side = self.side.to_lowercase();
        options.filter = self.library.filter(&self.filter)?;
        options.top = self.top;
        let repertoire = self.repertoire.map(|path| Repertoire::read(path, &options.side)).transpose()?;
        repertoire.iter().flat_map(Repertoire::warnings).for_each(say);
        let corpus = self.source.open()?;
        let preparation = corpus.prepare(&options, repertoire.as_ref())?;
        write_report(
            &preparation.report,
            preparation.rows,
            &preparation.pgn,
            &TABLE_COLUMNS,
            corpus,
            &self.output,
        )
    }
}
