//! `plyscan players`

use super::messages::say;
use super::options::Source;
use super::output::Output;
use crate::Result;
use crate::analysis::players::{missing, sought};
use crate::language::PlayerTest;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Only the spellings that player(NAME) finds
    name: Vec<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (corpus, name) = (self.source.open()?, (!self.name.is_empty()).then(|| self.name.join(" ")));
        let players = corpus.players(name.as_deref())?;
        let is_empty = players.num_rows() == 0;
        self.output.write_batch(players)?;
        if let Some(name) = name.filter(|_| is_empty) {
            missing(&corpus, &PlayerTest::Person(sought(&name)?))?.iter().for_each(say);
        }
        Ok(())
    }
}
