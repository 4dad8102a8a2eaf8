//! This module defines what a compilation tells its caller: a [`Report`] at the end, and progress through an
//! [`Observer`].
//!
//! All refusals and warnings are counted, but only the first few are kept as messages, so that a bad input cannot flood
//! the output.

#![warn(missing_docs)]

use std::sync::Arc;

use serde::Serialize;

use crate::Result;
use crate::input::ColumnSummary;

/// The outcome of [`compile`](crate::compile::compile()).
///
/// ```
/// # use plyscan_store as plyscan;
/// let folder = tempfile::tempdir()?;
/// let input = folder.path().join("games.pgn");
/// std::fs::write(&input, "1. e4 e5 *\n\n1. e5 *")?;
///
/// let report = plyscan::compile(&[input], folder.path().join("corpus"), &Default::default())?;
/// assert_eq!((report.games, report.half_moves, report.rejects), (1, 2, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of games that were added.
    pub games: u64,
    /// The number of half-moves in the games that were added.
    pub half_moves: u64,
    /// The number of games that were refused. The table `rejects` has them.
    pub rejects: u64,
    /// The number of games that `dedupe` skipped.
    pub duplicates: u64,
    /// The number of warnings about added games and about inputs.
    pub warnings: u64,
    /// The first refusals and the first warnings, each with its file and line. For each kind of input table, a message
    /// also says how its columns were interpreted.
    pub messages: Vec<String>,
    /// Each game that `dedupe` skipped, if `list_duplicates` is set.
    pub skipped: Vec<Duplicate>,
    /// The number of added games of which `salvage` kept only the first moves.
    pub cut: u64,
    /// The number of games that gained a result, tags, clocks, evaluations or notes from a copy that `dedupe` skipped.
    pub completed: u64,
    /// The number of added games in which a player's name was changed by a rename that the corpus remembers.
    pub renamed: u64,
    /// The number of variations that have a move which cannot be played. Each is searched up to that move.
    pub broken_variations: u64,
    /// The number of games that were passed over because their database marks them as deleted.
    pub deleted: u64,
    /// The number of texts in ChessBase databases, which were passed over.
    pub texts: u64,
}

/// A game of the input that the corpus already had.
///
/// ```
/// # use plyscan_store as plyscan;
/// let folder = tempfile::tempdir()?;
/// let input = folder.path().join("games.pgn");
/// std::fs::write(&input, "1. e4 e5 *\n\n1. e4 e5 *")?;
///
/// let mut options = plyscan::CompileOptions::default();
/// options.dedupe = true;
/// options.list_duplicates = true;
/// let report = plyscan::compile(&[input], folder.path().join("corpus"), &options)?;
/// assert_eq!((report.skipped[0].line, report.skipped[0].game_id), (3, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Duplicate {
    /// The input file that holds the duplicate.
    #[serde(serialize_with = "str::serialize")]
    pub file: Arc<str>,
    /// The line of that file on which the duplicate begins.
    pub line: u64,
    /// The id of the game in the corpus that the duplicate repeats.
    pub game_id: u64,
}

/// The number of refusals that get a message, and also the number of warnings that do.
const MESSAGES: u64 = 10;
/// The number of messages past which none about a whole file is added.
const ALL_MESSAGES: usize = 50;

impl Report {
    pub(super) fn refuse(&mut self, message: impl FnOnce() -> String) {
        self.rejects += 1;
        if self.rejects <= MESSAGES {
            self.messages.push(format!("rejected: {}", message()));
        }
    }

    /// Records a warning about a whole file. It gets a message even after many others, as it affects all the file's
    /// games.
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

/// A receiver of progress updates from a compilation.
pub trait Observer: Sync {
    /// Receives the progress so far, and is called often. `total_bytes` is `None` for a pipe. An error stops the
    /// compilation.
    fn progress(&self, _report: &Report, _read_bytes: u64, _total_bytes: Option<u64>) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}
