//! Implements `plyscan king-attack`, which runs the study of the king-attack encoder on a random sample of positions.
//! It prints a summary, and with `-o` also writes the study's rows to a file.

use plyscan_store::analysis::study::Study;
use plyscan_store::output::{Destination, Format, study};

use crate::Result;
use crate::cli::args::options::Source;
use crate::cli::args::output::Output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// How many positions to draw
    #[arg(long, value_name = "N", default_value_t = 5000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=200_000))]
    sample: u32,
    /// The same seed draws the same positions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// With -o, a row for each move and view goes to that file
    #[command(flatten)]
    rows: Output,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        self.rows.default_to(Format::Csv)?;
        let study = Study::run(&self.source.open()?, self.sample as usize, self.seed)?;
        if self.rows.output.is_some() {
            let batches = study.batches()?;
            self.rows.write(&batches[0].schema(), batches.into_iter().map(Ok), None)?;
        }
        Destination::put(None, &study::text(&study))
    }
}
