//! `plyscan rejects`

use super::confirm::Consent;
use super::messages::counted;
use super::options::Source;
use super::output::Output;
use crate::Result;
use crate::corpus::{Corpus, Reject};
use crate::report::Format;
use crate::upkeep::Change;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    output: Output,
    /// Forget them; with --output, after writing them
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    consent: Consent,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let is_written = !self.clear || self.output.output.is_some() || self.output.format.is_some();
        self.output.default_to(Format::Pgn)?;
        // First, so that under its lock the rejects that are written are those that are cleared.
        let change = self.clear.then(|| Change::clear_rejects(&self.source.path)).transpose()?;
        if is_written {
            self.write(&self.source.open()?)?;
        }
        let Some(change) = change else { return Ok(()) };
        let what = format!("clear {}", counted(change.games(), "reject"));
        self.consent.commit(change, &what)
    }

    fn write(&self, corpus: &Corpus) -> Result<()> {
        if self.output.format() != Format::Pgn {
            return self.output.write(&Reject::schema(), corpus.reject_batches(), None).map(drop);
        }
        let mut out = self.output.destination()?;
        for batch in corpus.reject_batches() {
            Reject::read(&batch?).iter().try_for_each(|reject| out.text(&reject.to_mend()))?;
        }
        out.finish()
    }
}
