//! Implements `plyscan verify`, which checks a corpus's checksums and the consistency of its data.

use plyscan_store::output::Destination;

use crate::Result;
use crate::cli::args::options::Source;
use crate::cli::terminal::messages::counted;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpus = self.source.open()?;
        corpus.verify()?;
        Destination::put(
            None,
            &format!(
                "ok: {} and {}\n",
                counted(corpus.games(), "game"),
                counted(corpus.half_moves(), "half-move")
            ),
        )
    }
}
