//! This module implements `plyscan novelties`, which lists the new moves in a line, the latest first.

use plyscan_store::output::{Format, counted};
use plyscan_store::scan::ResultSet;

use crate::cli::args::options::{LibraryFlag, Source, warn_of_names};
use crate::cli::args::output::GameOutput;
use crate::cli::commands::search::SCREENFUL;
use crate::cli::terminal::say;
use crate::{NoveltyOptions, Result};

const TABLE_COLUMNS: [&str; 8] = ["date", "novelty", "main_move", "games", "score", "game_id", "ply", "line"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The moves of the line, such as '1.e4 c5 2.Nf3 d6'
    moves: Vec<String>,
    /// The position, or the one that the moves start from
    #[arg(long)]
    fen: Option<String>,
    /// Only the novelties of this year and later ones
    #[arg(long, value_name = "YEAR")]
    since: Option<u16>,
    /// Only the novelties of the games that match this query; they are still compared with all games
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// List only so many of the latest [default: 20 in a terminal's table, else all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (mut output, moves) = (self.output.resolve(), self.moves.join(" "));
        output.set_task_before_move();
        let mut options = NoveltyOptions::default();
        options.fen = self.fen;
        options.since = self.since;
        options.filter = self.library.filter(&self.filter)?;
        options.limit = self.limit.or(output.is_on_screen().then_some(SCREENFUL));
        let corpus = self.source.open()?;
        let rows = ResultSet::from(corpus.novelties(&moves, &options)?).of_corpus(corpus.clone());
        let listed = output.write(if output.format() == Format::Table {
            rows.with_only(&TABLE_COLUMNS)?
        } else {
            rows
        })?;
        if listed == 0 && self.limit != Some(0) {
            say(corpus.why_no_novelties(&moves, &options)?);
        } else if self.limit.is_none() && options.limit == Some(listed as usize) {
            say(format!("the latest {listed} are listed (--limit N)"));
        } else if output.output.is_some() {
            say(format!("{} listed", counted(listed, "new move")));
        }
        warn_of_names(&corpus, options.filter.as_ref())
    }
}
