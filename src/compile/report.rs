//! What a compilation tells its caller.

use std::sync::Arc;

use crate::Result;
use crate::input::ColumnSummary;

/// The outcome of [`compile`](crate::compile()).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The games that were added.
    pub games: u64,
    /// Their half-moves.
    pub half_moves: u64,
    /// The games that were refused. The table `rejects` has them.
    pub rejects: u64,
    /// The games that `dedupe` skipped.
    pub duplicates: u64,
    /// The doubts about games that were added, and about inputs.
    pub warnings: u64,
    /// The first refusals and the first warnings, each with its file and line; and for each kind of table,
    /// which column became what.
    pub messages: Vec<String>,
    /// Each game that `dedupe` skipped, if `list_duplicates` is set.
    pub skipped: Vec<Duplicate>,
    /// Of the games that were added, those of which `salvage` kept only the first moves.
    pub cut: u64,
    /// The games that gained a result, tags, clocks, evaluations or notes from a copy that `dedupe` skipped.
    pub completed: u64,
    /// Of the games that were added, those in which a rename that the corpus remembers has changed a name.
    pub renamed: u64,
}

/// A game of the input that the corpus already had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Duplicate {
    /// The input that holds it.
    pub file: Arc<str>,
    /// Its first line there.
    pub line: u64,
    /// The game of the corpus that it repeats.
    pub game_id: u64,
}

/// How many refusals, and how many warnings, are spelled out.
const MESSAGES: u64 = 10;
/// With those about whole files.
const ALL_MESSAGES: usize = 50;

impl Report {
    pub(super) fn refuse(&mut self, message: impl FnOnce() -> String) {
        self.rejects += 1;
        if self.rejects <= MESSAGES {
            self.messages.push(format!("rejected: {}", message()));
        }
    }

    /// It is spelled out even after many others, as it bears on all games of the file.
    pub(super) fn warn_about_file(&mut self, message: String) {
        self.warnings += 1;
        if self.messages.len() < ALL_MESSAGES {
            self.messages.push(format!("warning: {message}"));
        }
    }

    pub(super) fn note_columns(&mut self, file: &str, ColumnSummary { mapping, doubts }: ColumnSummary) {
        let mapping = format!(": {mapping}");
        if self.messages.len() < ALL_MESSAGES && !self.messages.iter().any(|line| line.ends_with(&mapping)) {
            self.messages.push(format!("columns of {file}{mapping}"));
        }
        for doubt in doubts {
            self.warn_about_file(format!("{file}: {doubt}"));
        }
    }

    pub(super) fn warn(&mut self, message: impl FnOnce() -> String) {
        self.warnings += 1;
        if self.warnings <= MESSAGES {
            self.messages.push(format!("warning: {}", message()));
        }
    }
}

/// Follows a compilation.
pub trait Observer: Sync {
    /// Called often. `total_bytes` is unknown for a pipe. An error stops the compilation.
    fn progress(&self, _report: &Report, _read_bytes: u64, _total_bytes: Option<u64>) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}
