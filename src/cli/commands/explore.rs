//! This module implements `plyscan explore`, the opening explorer. It lists the moves that were played in a position
//! with their results, or with `--top` the highest-rated games that reached it. As PGN, the moves are one game with
//! variations.

use std::path::PathBuf;

use plyscan_store::analysis::explorer::ExploreOptions;
use plyscan_store::output::Format;

use super::search::fitted;
use crate::Result;
use crate::cli::args::options::{LibraryFlag, MemoryFlag, Source, warn_of_names};
use crate::cli::args::output::GameOutput;
use crate::cli::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The moves that lead to the position, such as '1.e4 c5 2.Nf3 d6'
    moves: Vec<String>,
    /// The position, or the one that the moves start from. Without its castling field, it has every
    /// right that the board allows
    #[arg(long)]
    fen: Option<String>,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Count the moves of variations too, and let the query match in any line
    #[arg(long)]
    variations: bool,
    /// Follow the lines for so many half-moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    depth: usize,
    /// Leave out moves of fewer games [default: 1% of the games, after the first move]
    #[arg(long, value_name = "N")]
    min_games: Option<u64>,
    /// Add the name of each line's opening, which the formats table and pgn always have
    #[arg(long)]
    names: bool,
    /// Take the names from your own table, with the columns eco, name and pgn
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// List so many of the highest-rated games instead of the moves
    #[arg(long, value_name = "N", conflicts_with_all = ["depth", "min_games", "names", "openings"])]
    top: Option<usize>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let output = self.output.resolve();
        let mut options = ExploreOptions::default();
        options.fen = self.fen;
        options.filter = self.library.filter(&self.filter)?;
        options.variations = self.variations;
        options.depth = self.depth;
        options.min_games = self.min_games;
        options.names = self.names || matches!(output.format(), Format::Table | Format::Pgn);
        options.openings = self.openings;
        options.top = self.top;
        options.memory_limit = self.memory.limit;
        let corpus = self.source.open()?;
        let listed =
            output.write(fitted(corpus.explorer_rows(&self.moves.join(" "), &options)?, &output)?)?;
        if listed == 0 {
            corpus.why_no_moves(&self.moves.join(" "), &options)?.iter().for_each(say);
        }
        warn_of_names(&corpus, options.filter.as_ref())
    }
}
