//! `plyscan join`

use std::path::PathBuf;

use super::messages::{counted, say, warn};
use super::options::Target;
use crate::Result;
use crate::corpus::{Corpus, join};

#[derive(clap::Args)]
pub struct Args {
    /// The corpora, in the order that their games are to have
    #[arg(required = true, value_name = "CORPUS")]
    corpora: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpora = self.corpora.iter().map(Corpus::open).collect::<Result<Vec<_>>>()?;
        let joined = join(&corpora, &self.target.output, self.target.mode())?;
        if joined.manifest().lean && corpora.iter().any(|corpus| !corpus.manifest().lean) {
            warn("one of the corpora is lean, so the result is too");
        }
        say(format!("{} now has {}", joined.path().display(), counted(joined.games(), "game")));
        Ok(())
    }
}
