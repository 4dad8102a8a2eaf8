//! Implements `plyscan join`, which combines compiled corpora without reading their PGN again.
//!
//! It asks for confirmation only with `--dedupe`, which may leave games out.

use std::path::PathBuf;

use plyscan_store::corpus::Corpus;
use plyscan_store::edit::{Change, join};
use plyscan_store::wildcards;

use crate::Result;
use crate::cli::args::confirm::Confirmation;
use crate::cli::args::options::Target;
use crate::cli::terminal::messages::{counted, say, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The corpora, in the order that their games are to have
    #[arg(required = true, value_name = "CORPUS")]
    corpora: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// Skip games that are already there, and give those what their copies know; when in doubt, keep both
    #[arg(long)]
    dedupe: bool,
    #[command(flatten)]
    consent: Confirmation,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpora = wildcards::expand_all(&self.corpora)?;
        let corpora = corpora.iter().map(Corpus::open).collect::<Result<Vec<_>>>()?;
        let (output, mode) = (&self.target.output, self.target.mode());
        let joined = if self.dedupe {
            let change = Change::join_without_duplicates(&corpora, output, mode)?;
            let skipped = corpora.iter().map(Corpus::games).sum::<u64>() - change.games();
            let what = format!(
                "copy {}, and skip {}",
                counted(change.games(), "game"),
                counted(skipped, "duplicate")
            );
            self.consent.commit(change, &what)?;
            Corpus::open(output)?
        } else {
            join(&corpora, output, mode)?
        };
        if joined.manifest().lean && corpora.iter().any(|corpus| !corpus.manifest().lean) {
            warn("one of the corpora is lean, so the result is too");
        }
        say(format!("{} now has {}", joined.path().display(), counted(joined.games(), "game")));
        Ok(())
    }
}
