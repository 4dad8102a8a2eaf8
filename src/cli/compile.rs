//! `plyscan compile`

use std::path::PathBuf;

use super::options::Target;
use super::progress::Progress;
use crate::Result;
use crate::compile::{CompileOptions, compile_observed};

#[derive(clap::Args)]
pub struct Args {
    /// PGN files (plain, zstd, gzip, bzip2 or zip), folders of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// Leave out the plies Parquet, which replay can rebuild; every query still works
    #[arg(long)]
    lean: bool,
    /// Stop at the first game that is refused, and change nothing
    #[arg(long)]
    strict: bool,
    /// Skip games whose players and moves are already there
    #[arg(long)]
    dedupe: bool,
    /// Name the games that lack an ECO or Opening tag, from a table with the columns eco, name and pgn
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Args { inputs, target, lean, strict, dedupe, openings } = self;
        let options = CompileOptions {
            mode: target.mode(),
            lean,
            strict,
            dedupe,
            openings,
            ..CompileOptions::default()
        };
        let progress = Progress::default();
        progress.summarize(&compile_observed(&inputs, &target.output, &options, &progress)?, "compiled");
        Ok(())
    }
}
