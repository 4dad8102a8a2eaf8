//! Implements `plyscan power`, which logs the Power of Position measure through one game or all matching games, as JSON
//! Lines. For one game it can also draw the measure as an SVG picture.

use std::path::PathBuf;

use plyscan_engine::chess::{Game, GameId};
use plyscan_store::analysis::power_log::records;
use plyscan_store::output::{Destination, check_extension, power};
use plyscan_store::parallel::map_in_order;
use plyscan_store::scan::Scan;

use crate::Result;
use crate::cli::args::options::{Global, Source};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Its game_id
    #[arg(required_unless_present = "filter", conflicts_with = "filter")]
    game: Option<u64>,
    /// Every game that matches this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Draw the game's two curves and a control map; the log is then written only with -o
    #[arg(long, value_name = "FILE", conflicts_with = "filter")]
    svg: Option<PathBuf>,
    /// The ply of the control map; -1 is the last
    #[arg(long, default_value_t = -1, allow_negative_numbers = true, requires = "svg")]
    ply: i64,
    /// Write the log to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        check_extension(self.output.as_deref(), &["jsonl", "json", "ndjson", "txt"])?;
        check_extension(self.svg.as_deref(), &["svg"])?;
        let (weights, corpus) = (global.weights()?, self.source.open()?);
        let games: Box<dyn Iterator<Item = Result<(GameId, Game)>>> = match self.game.map(GameId) {
            None => Box::new(Scan::of_games(&corpus, global.games_where(self.filter.as_deref())?).games()),
            Some(id) => {
                let game = corpus.read_game(id)?;
                if let Some(path) = &self.svg {
                    Destination::put(
                        Some(path),
                        &power::svg(game.score(), game.score().require(self.ply)?, &weights, &game.caption()),
                    )?;
                }
                Box::new(std::iter::once(Ok((id, game))))
            }
        };
        if self.svg.is_some() && self.output.is_none() {
            return Ok(());
        }
        let mut out = Destination::open(self.output.as_deref())?;
        let log = move |game: Result<(GameId, Game)>| -> Result<String> {
            let (id, game) = game?;
            Ok(records(id, game.score(), &weights).map(|record| format!("{record}\n")).collect())
        };
        for text in map_in_order(games, 4, log) {
            out.text(&text?)?;
        }
        out.finish()
    }
}
