//! This module implements `plyscan report`, which analyses the games of a player or an opening. It prints a summary,
//! and with `-o` writes the full report as an HTML page.

use std::path::{Path, PathBuf};

use plyscan_store::analysis::report::DossierOptions;
use plyscan_store::output::{Destination, check_extension};

use crate::Result;
use crate::cli::args::options::{LibraryFlag, Source};
use crate::cli::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The player, such as 'Magnus Carlsen'; `plyscan players` lists the names
    #[arg(long, value_name = "NAME", required_unless_present = "moves")]
    player: Option<String>,
    /// The opening, such as '1.e4 c5'
    #[arg(long)]
    moves: Option<String>,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Write the page to this file. Without it, there is only the summary
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Args { source, player, moves, filter, output, library } = self;
        check_extension(output.as_deref(), &["html", "htm"])?;
        let mut options = DossierOptions::default();
        options.player = player;
        options.moves = moves;
        options.filter = library.filter(&filter)?;
        let corpus = source.open()?;
        let Some(path) = output else {
            Destination::put(None, &corpus.report_summary(&options)?)?;
            say("-o FILE.html writes the whole report");
            return Ok(());
        };
        let dossier = corpus.report(&options)?;
        Destination::put(Some(&path), &dossier.html()?)?;
        if path != Path::new("-") {
            Destination::put(None, &dossier.summary())?;
        }
        say(format!("wrote {}", path.display()));
        Ok(())
    }
}
