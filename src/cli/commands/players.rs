//! This module implements `plyscan players`, which lists the names of the players in a corpus. With `--suggest`, it
//! lists the spellings that probably belong to one person, in the form that `plyscan rename --file` reads.

use plyscan_store::analysis::players;
use plyscan_store::output::{Format, counted};

use crate::Result;
use crate::cli::args::options::Source;
use crate::cli::args::output::Output;
use crate::cli::terminal::{say, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Only the spellings that player(NAME) finds
    name: Vec<String>,
    /// List the spellings that are probably another's, with the evidence, as a file for `rename --file`
    #[arg(long)]
    suggest: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let (corpus, name) = (self.source.open()?, (!self.name.is_empty()).then(|| self.name.join(" ")));
        if self.suggest {
            let merges = corpus.suggested_merges(name.as_deref())?;
            let count = counted(merges.num_rows() as u64, "merge");
            if !self.output.is_on_screen() {
                self.output.default_to(Format::Csv)?;
            }
            self.output.write_batch(merges)?;
            say(format!(
                "suggested {count}; delete the rows that are wrong, and give the file to `plyscan rename --file`"
            ));
            return Ok(());
        }
        let players = corpus.players(name.as_deref())?;
        let is_empty = players.num_rows() == 0;
        self.output.write_batch(players)?;
        match name {
            Some(name) if is_empty => corpus.why_no_player(&name)?.iter().for_each(say),
            Some(name) => players::name_warning(&corpus, &players::parse_name(&name)?)?.iter().for_each(warn),
            None => {}
        }
        Ok(())
    }
}
