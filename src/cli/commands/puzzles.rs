//! This module implements `plyscan puzzles`, which has an engine find the positions that have one winning move.
//!
//! The puzzles that were found before Ctrl-C or before a fault of the engine are still written.

use plyscan_store::analysis::puzzles::{PuzzleSearch, puzzle_rows};
use plyscan_store::ctrl_c;
use plyscan_store::output::{Format, counted, fitting_a_worksheet, thousands};

use super::search::SCREENFUL;
use crate::cli::args::engine::EngineFlags;
use crate::cli::args::options::{LibraryFlag, Source, warn_of_names};
use crate::cli::args::output::WorksheetOutput;
use crate::cli::terminal::{progress_bar, say, warn};
use crate::{PuzzleOptions, Result};

/// The columns of a table on a terminal, which has no room for all.
const FEW_COLUMNS: [&str; 5] = ["game_id", "ply", "solution", "played", "themes"];

#[derive(clap::Args)]
#[command(mut_arg("nodes", |nodes| nodes.help("The nodes to search for each move of a solution [default: 400000]")))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Selects the games; a theme in it, such as fork, must be part of the solution
    query: Option<String>,
    /// Only the wins that this player missed
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Only the puzzles in which the solver has at least so many moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_moves: usize,
    /// Stop at so many puzzles [default: 20 in a terminal's table, the most that a worksheet holds, else all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Take the games in a random order, and stop at so many puzzles
    #[arg(long, value_name = "N", conflicts_with = "limit")]
    sample: Option<usize>,
    /// The same seed draws the same sample
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample")]
    seed: u64,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    output: WorksheetOutput,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let output = self.output.resolve();
        let mut options = PuzzleOptions::default();
        options.query = self.library.filter(&self.query)?.unwrap_or_default();
        options.player = self.player;
        options.min_moves = self.min_moves;
        options.seed = self.sample.map(|_| self.seed);
        options.limit = self.limit.or(self.sample).or(output.is_on_screen().then_some(SCREENFUL));
        options.engine = self.engine.options();
        // The search may take hours, so all that could go wrong with the output is found before it.
        let write = output.writer()?;
        if output.format() == Format::Html {
            options.limit = Some(fitting_a_worksheet(options.limit)?);
        }

        let corpus = self.source.open()?;
        let search = PuzzleSearch::new(&corpus, &options)?;
        warn_of_names(&corpus, Some(&options.query))?;
        search.warnings().iter().for_each(warn);
        let games = search.games() as u64;
        if games > 0 && options.limit.is_none() {
            say(format!(
                "searching {}; Ctrl-C stops, and writes what has been found",
                counted(games, "game")
            ));
        }
        ctrl_c::stop_in_good_order();
        let (bar, mut puzzles, mut examined) = (progress_bar(games), Vec::new(), 0);
        let outcome = search.run(&mut puzzles, |done, found| {
            examined = done as u64;
            // The search ends with the last game or at the limit, whichever comes first.
            let by_limit = options.limit.map_or(0, |limit| games * found as u64 / limit as u64);
            bar.set_position(examined.max(by_limit));
            bar.set_message(counted(found as u64, "puzzle"));
        });
        bar.finish_and_clear();
        if outcome.is_err() && puzzles.is_empty() {
            return outcome;
        }
        let found = counted(puzzles.len() as u64, "puzzle");
        let rows = puzzle_rows(puzzles, &options)?;
        write(if output.is_on_screen() { rows.with_only(&FEW_COLUMNS)? } else { rows })?;
        say(format!("{found} in {} of {}", thousands(examined), counted(games, "game")));
        outcome
    }
}
