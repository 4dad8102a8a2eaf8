//! This module prints what the command says beside its results: notices, warnings, and the progress of its work.
//!
//! All of it goes to standard error, so that it never mixes with the results on standard output.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plyscan_store::compile::{Observer, Report};
use plyscan_store::edit::Change;
use plyscan_store::output::{counted, printable, spinner};

use crate::Result;

/// Prints a line on standard error, after making its text safe for a terminal. It ignores a failure, because the stream
/// may be closed.
pub fn say(line: impl AsRef<str>) {
    let was_spinning = spinner::stop();
    let _ = writeln!(io::stderr(), "{}", printable(line.as_ref()));
    if was_spinning {
        spinner::start();
    }
}

pub fn warn(line: impl AsRef<str>) {
    say(format!("warning: {}", line.as_ref()));
}

/// An observer of a compilation that draws a progress bar, but only if standard error is a terminal.
pub struct Progress {
    started: Instant,
    /// The bar, which is created at the first update, as that tells whether the size of the input is known.
    bar: OnceLock<ProgressBar>,
    /// Whether the spinner had been started when the bar took its place.
    replaces_spinner: OnceLock<bool>,
}

/// Commits a change. If that computes indexes on conditions, a terminal shows how far it has come.
pub fn commit_with_progress(change: Change) -> Result<()> {
    let bar = OnceLock::new();
    spinner::start();
    change.commit_observed(&|done, all| {
        bar.get_or_init(|| progress_bar(all).with_message("indexing")).set_position(done)
    })
}

/// Returns a bar that is full at `end`. It is drawn only on a terminal.
pub fn progress_bar(end: u64) -> ProgressBar {
    styled(ProgressBar::new(end), "{wide_bar} {percent:>3}%  {msg}  {eta} left")
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    spinner::stop();
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

impl Default for Progress {
    fn default() -> Progress {
        Progress { started: Instant::now(), bar: OnceLock::new(), replaces_spinner: OnceLock::new() }
    }
}

impl Observer for Progress {
    fn progress(&self, report: &Report, read_bytes: u64, total_bytes: Option<u64>) -> Result<()> {
        self.replaces_spinner.get_or_init(spinner::stop);
        let bar = self.bar.get_or_init(|| match total_bytes {
            Some(total) => progress_bar(total),
            None => styled(ProgressBar::new_spinner(), "{spinner} {bytes}  {msg}"),
        });
        bar.set_message(counted(report.games, "game"));
        bar.set_position(read_bytes);
        Ok(())
    }
}

impl Progress {
    /// Clears the bar, and prints the compilation's messages and a line of totals that starts with `verb`.
    pub fn summarize(&self, report: &Report, verb: &str) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
            // If a file was given in place of a corpus, the command's own work follows.
            if self.replaces_spinner.get() == Some(&true) {
                spinner::start();
            }
        }
        report.messages.iter().for_each(say);
        let mut parts = vec![
            counted(report.games, "game"),
            counted(report.half_moves, "half-move"),
            counted(report.rejects, "reject"),
        ];
        let whose = if report.completed == 1 { "its" } else { "their" };
        let if_any = [
            (report.cut, "game", " cut short"),
            (report.broken_variations, "broken variation", ""),
            (report.deleted, "deleted game", " passed over"),
            (report.texts, "text", " passed over"),
            (report.duplicates, "duplicate", " skipped"),
            (report.completed, "game", &format!(" completed from {whose} copies")),
            (report.renamed, "game", " with a renamed player"),
            (report.warnings, "warning", ""),
        ];
        for (number, noun, rest) in if_any.into_iter().filter(|&(number, ..)| number > 0) {
            parts.push(counted(number, noun) + rest);
        }
        say(format!("{verb} {} in {:.1} s", parts.join(", "), self.started.elapsed().as_secs_f64()));
        if report.rejects > 0 {
            say("`plyscan rejects CORPUS` gives each refused game, and so does the table rejects");
        }
    }
}
