//! This module implements the commands of the three research measures.
//!
//! `plyscan power` logs Power of Position through one game or all matching games, and draws it for one game.
//! `plyscan king-attack` runs the study of the king-attack encoder on a random sample of positions. `plyscan paradox`
//! searches the game tree of one position with the Paradox evaluation, and needs no corpus.

use std::path::PathBuf;

use plyscan_store::api::power_log_text;
use plyscan_store::output::{Destination, Format, check_extension};
use plyscan_store::parallel::map_in_order;
use plyscan_store::scan::{ResultSet, Scan};

use crate::cli::args::options::{LibraryFlag, Source, WeightsFlag, warn_of_names};
use crate::cli::args::output::Output;
use crate::{KingAttackStudy, ParadoxRequest, Result};

#[derive(clap::Args)]
pub struct Power {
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
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    weights: WeightsFlag,
}

impl Power {
    pub fn run(self) -> Result<()> {
        check_extension(self.output.as_deref(), &["jsonl", "json", "ndjson", "txt"])?;
        check_extension(self.svg.as_deref(), &["svg"])?;
        let (weights, corpus) = (self.weights.read()?, self.source.open()?);
        if let Some(game_id) = self.game {
            if let Some(path) = &self.svg {
                Destination::put(Some(path), &corpus.power_chart(game_id, self.ply, &weights)?)?;
            }
            if self.svg.is_some() && self.output.is_none() {
                return Ok(());
            }
            return Destination::put(self.output.as_deref(), &corpus.power_log(game_id, &weights)?);
        }
        let filter = self.library.filter(&self.filter)?;
        warn_of_names(&corpus, filter.as_ref())?;
        let games = Scan::new(&corpus, filter.unwrap_or_default().to_game_expr()).games();
        let mut out = Destination::open(self.output.as_deref())?;
        for text in
            map_in_order(games, 4, move |game| game.map(|(id, game)| power_log_text(id, &game, &weights)))
        {
            out.text(&text?)?;
        }
        out.finish()
    }
}

#[derive(clap::Args)]
pub struct KingAttack {
    #[command(flatten)]
    source: Source,
    /// How many positions to draw
    #[arg(long, value_name = "N", default_value_t = 5000)]
    sample: usize,
    /// The same seed draws the same positions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// With -o, a row for each move and view goes to that file
    #[command(flatten)]
    rows: Output,
}

impl KingAttack {
    pub fn run(mut self) -> Result<()> {
        self.rows.default_to(Format::Csv)?;
        let study = KingAttackStudy::run(&self.source.open()?, self.sample, self.seed)?;
        if self.rows.output.is_some() {
            let batches = study.rows()?;
            self.rows.write(ResultSet::from_batches(batches[0].schema(), batches))?;
        }
        Destination::put(None, &study.summary())
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TextOrJson {
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct Paradox {
    /// The position
    fen: String,
    /// In plies
    #[arg(long, value_name = "N", default_value_t = ParadoxRequest::default().depth)]
    depth: usize,
    /// Print the whole tree as JSON, with its receipts and blocked branches
    #[arg(long)]
    tree: bool,
    /// Search this line although it is blocked, or resolve the receipt at its end; may be given
    /// more than once
    #[arg(long, value_name = "MOVES")]
    reopen: Vec<String>,
    /// The firewall blocks a branch whose entropy is above this
    #[arg(long, value_name = "ENTROPY", default_value_t = ParadoxRequest::default().cutoff)]
    cutoff: f64,
    /// Do not damp a score that the transposition table contradicts
    #[arg(long)]
    no_adjust: bool,
    /// [default: by the extension of the output file, else table]
    #[arg(long)]
    format: Option<TextOrJson>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Paradox {
    pub fn run(self) -> Result<()> {
        let named = self.output.as_deref().and_then(Format::from_path);
        if self.format.is_none() {
            check_extension(self.output.as_deref(), &["txt", "json", "jsonl"])?;
        }
        let Paradox { depth, tree, reopen, cutoff, .. } = self;
        let request = ParadoxRequest { depth, tree, reopen, cutoff, adjust: !self.no_adjust };
        let as_json =
            self.tree || self.format.map_or(named == Some(Format::Json), |format| format == TextOrJson::Json);
        let text = if as_json { request.json(&self.fen)? } else { request.text(&self.fen)? };
        Destination::put(self.output.as_deref(), &text)
    }
}
