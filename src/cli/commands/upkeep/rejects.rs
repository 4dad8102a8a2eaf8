//! This module implements `plyscan rejects`, which writes or clears the rejects: the games that compilation refused,
//! whose text the corpus keeps.
//!
//! After `--clear`, the output file may hold the only copy of those games. It is therefore synced to disk before the
//! corpus is changed, and later PGN output is added to the file instead of replacing it.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use foldhash::HashSet;
use plyscan_store::corpus::{Corpus, Reject};
use plyscan_store::edit::Change;
use plyscan_store::output::{Destination, Format, counted};
use plyscan_store::scan::ResultSet;

use crate::cli::args::options::{Confirmation, Source};
use crate::cli::args::output::{Output, format_parser};
use crate::cli::error::CommandError;
use crate::cli::terminal::say;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.value_parser(format_parser(holds_rejects))))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    output: Output,
    /// Forget them; with --output, after writing them
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    confirmation: Confirmation,
}

fn holds_rejects(format: Format) -> bool {
    format == Format::Pgn || !format.is_of_games()
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let is_written = !self.clear || self.output.output.is_some() || self.output.format.is_some();
        self.output.default_to(Format::Pgn)?;
        // Preparing the change locks the corpus. It comes first, so that exactly the written rejects are cleared.
        let change = self.clear.then(|| Change::clear_rejects(&self.source.path)).transpose()?;
        if is_written {
            self.write(&self.source.open()?)?;
        }
        let Some(change) = change else { return Ok(()) };
        let what = format!("clear {}", counted(change.games(), "reject"));
        self.confirmation.commit(change, &what)
    }

    /// Writes the rejects. An earlier `--clear` may have left the only copy of other rejects in the output file, so an
    /// existing file needs care.
    fn write(&self, corpus: &Corpus) -> Result<()> {
        let file =
            self.output.output.as_deref().filter(|path| path.is_file() && !Destination::is_stream(path));
        if self.output.format() == Format::Pgn {
            self.write_pgn(corpus, file)?;
        } else {
            self.write_table(corpus, file)?;
        }
        // The file must be able to survive a power failure before the corpus drops the rejects.
        match self.output.output.as_deref() {
            Some(path) if self.clear && path.is_file() && !Destination::is_stream(path) => {
                let file = File::options().append(true).open(path);
                file.and_then(|file| file.sync_all()).map_err(Error::at(path))
            }
            _ => Ok(()),
        }
    }

    /// Writes the rejects as PGN. An `existing` file keeps its content, and the rejects that it lacks are appended.
    fn write_pgn(&self, corpus: &Corpus, existing: Option<&Path>) -> Result<()> {
        let earlier =
            existing.map(|path| fs::read(path).map_err(Error::at(path))).transpose()?.unwrap_or_default();
        let earlier_text = String::from_utf8_lossy(&earlier);
        // Each reject starts with a line that starts with `% `.
        let entry = |text: &str| text.trim_start_matches("% ").trim_end().to_owned();
        let earlier_entries: HashSet<String> = earlier_text.split("\n% ").map(entry).collect();

        let mut out = self.output.destination()?;
        if let Some(path) = existing.filter(|_| !earlier.is_empty()) {
            out.write_all(&earlier).map_err(Error::at(path))?;
            out.text(if earlier.ends_with(b"\n\n") { "" } else { "\n\n" })?;
        }
        let mut added = 0;
        for batch in corpus.reject_batches() {
            for text in Reject::read(&batch?).iter().map(Reject::to_commented_pgn) {
                if !earlier_entries.contains(&entry(&text)) {
                    out.text(&text)?;
                    added += 1;
                }
            }
        }
        if let Some(path) = existing.filter(|_| !earlier.is_empty()) {
            say(format!("added {} to what {} holds", counted(added, "reject"), path.display()));
            if added == 0 {
                return Ok(());
            }
        }
        out.finish()
    }

    /// Writes the rejects as rows. A table cannot be appended to, so an `existing` file that has content is not
    /// replaced under `--clear`, or when there are no rejects.
    fn write_table(&self, corpus: &Corpus, existing: Option<&Path>) -> Result<()> {
        if let Some(path) = existing
            && path.metadata().map_err(Error::at(path))?.len() > 0
        {
            if corpus.reject_batches().all(|batch| batch.is_ok_and(|batch| batch.num_rows() == 0)) {
                say(format!("there are no rejects, so {} stays as it is", path.display()));
                return Ok(());
            }
            if self.clear {
                return Err(CommandError::RejectsReplaced(path.to_owned()).into());
            }
        }
        let corpus = corpus.clone();
        self.output
            .write(ResultSet::new(Reject::schema(), move || Ok(Box::new(corpus.reject_batches()))))
            .map(drop)
    }
}
