//! This module implements `plyscan export`, which writes the table `games`, `plies`, `moves` or `nodes`, by default as
//! Parquet.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use plyscan_store::output::{Format, counted, thousands};

use crate::cli::args::options::{Global, LibraryFlag, MemoryFlag, Source, warn_of_names};
use crate::cli::args::output::GameOutput;
use crate::cli::terminal::{say, warn};
use crate::{ExportRequest, ExportedTable, Result, Sampling, SplitBy};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    table: ExportedTable,
    /// Only the games that match; for plies, the plies at which the query holds; for moves, the moves played there
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Let the query match in any line; for plies, also write the positions of the variations
    #[arg(long)]
    variations: bool,
    /// The columns, with commas between them [default: all of games; the stored and attached ones of plies; the usual ones of moves]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Option<Vec<String>>,
    /// Write a file for each part, with these shares of the games, as in train=0.9,test=0.1
    #[arg(long, value_delimiter = ',', value_name = "PARTS", value_parser = name_and_share, requires = "output")]
    split: Vec<(String, f64)>,
    /// What no two parts have in common [default: game]
    #[arg(long, requires = "split", value_parser = PossibleValuesParser::new(["game", "player"]).map(split_by))]
    by: Option<SplitBy>,
    /// Draw at most so many rows from each game
    #[arg(long, value_name = "N")]
    per_game: Option<NonZeroUsize>,
    /// The seed of the split and of the draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

fn name_and_share(text: &str) -> Result<(String, f64), &'static str> {
    let usage = "write each part's name, = and its share, as in train=0.9,test=0.1";
    let (name, share) = text.split_once('=').ok_or(usage)?;
    Ok((name.trim().to_owned(), share.trim().parse().map_err(|_| usage)?))
}

fn split_by(word: String) -> SplitBy {
    if word == "player" { SplitBy::Player } else { SplitBy::Game }
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut output = self.output.resolve();
        output.default_to(Format::Parquet)?;
        let corpus = self.source.open()?;
        // The session parses the query too, but prints no warnings.
        let query = match self.table {
            ExportedTable::Games => self.library.filter(&self.filter)?,
            ExportedTable::Plies | ExportedTable::Moves | ExportedTable::Nodes => {
                self.library.ply_filter(&self.filter)?
            }
        };
        warn_of_names(&corpus, query.as_ref())?;
        let session = global.session(&corpus, &global.session_options(&self.library, &self.memory)?, None)?;
        let request = ExportRequest {
            table: self.table,
            filter: self.filter,
            variations: self.variations,
            columns: self.columns,
            sampling: Sampling {
                split: self.split,
                by: self.by.unwrap_or_default(),
                per_game: self.per_game,
                seed: self.seed,
            },
        };
        let (format, named) = (output.format(), output.output.clone());
        let parts = request.parts(&corpus, &session, format)?;
        if request.sampling.by == SplitBy::Player {
            let left_out =
                corpus.games() - parts.iter().map(|part| part.games(&corpus)).sum::<Result<u64>>()?;
            say(format!(
                "{} of {} are between players of two parts, and are left out",
                thousands(left_out),
                counted(corpus.games(), "game")
            ));
        }
        for part in parts {
            output.output = named.as_deref().map(|named| part.path(named));
            output.output.iter().try_for_each(|path| session.protected().check(path))?;
            let rows = output.write(part.rows.clone())?;
            if let Some(path) = &output.output {
                say(format!("wrote {} to {}", counted(rows, "row"), path.display()));
            }
            if let Some(name) = part.name().filter(|_| rows == 0) {
                warn(format!("the part {name} is empty; give it a greater share, or try another --seed"));
            }
        }
        Ok(())
    }
}
