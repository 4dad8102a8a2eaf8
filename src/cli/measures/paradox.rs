//! Implements `plyscan paradox`, which searches the game tree of one position with the Paradox evaluation, and prints
//! the result as text or JSON. It takes a FEN, and needs no corpus.

use std::path::PathBuf;

use plyscan_engine::chess::State;
use plyscan_engine::measures::paradox::{
    Constants, MAX_DEPTH, MAX_NODES, MAX_TREE_NODES, SearchRequest, search,
};
use plyscan_engine::pgn;
use plyscan_store::output::{Destination, Format, check_extension, paradox};

use crate::Result;
use crate::cli::error::CommandError;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TextOrJson {
    Table,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = format!(
    "Limits: {MAX_DEPTH} plies, and {MAX_NODES} positions ({MAX_TREE_NODES} with --tree)."
))]
pub struct Args {
    /// The position
    fen: String,
    /// In plies
    #[arg(long, value_name = "N", default_value_t = 3)]
    depth: usize,
    /// Print the whole tree as JSON, with its receipts and blocked branches
    #[arg(long)]
    tree: bool,
    /// Search this line although it is blocked, or resolve the receipt at its end; may be given
    /// more than once
    #[arg(long, value_name = "MOVES")]
    reopen: Vec<String>,
    /// The firewall blocks a branch whose entropy is above this
    #[arg(long, value_name = "ENTROPY", default_value_t = Constants::default().entropy_cutoff)]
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

impl Args {
    pub fn run(self) -> Result<()> {
        let named = self.output.as_deref().and_then(Format::from_path);
        if self.format.is_none() {
            check_extension(self.output.as_deref(), &["txt", "json", "jsonl"])?;
        }
        let start = State::from_fen(&self.fen)?;
        let position = start.to_chess().ok_or(CommandError::IllegalPosition)?;
        let lines =
            self.reopen.iter().map(|moves| pgn::read_line(moves, &start).map_err(CommandError::Reopen));
        let constants =
            Constants { entropy_cutoff: self.cutoff, table_adjusts: !self.no_adjust, ..Constants::default() };
        let (root, nodes) = search(
            &position,
            &SearchRequest {
                depth: self.depth,
                constants,
                keep_tree: self.tree,
                reopened: lines.collect::<Result<_, _>>()?,
            },
        )?;
        let as_json =
            self.tree || self.format.map_or(named == Some(Format::Json), |format| format == TextOrJson::Json);
        let text = if as_json {
            paradox::json(&start, &root, nodes, self.tree)
        } else {
            paradox::text(&start, &root, nodes)
        };
        Destination::put(self.output.as_deref(), &text)
    }
}
