//! Defines [`Dossier`], the result of a report.
//!
//! It holds only data: summary lines, tables and notable games. So the same result can be printed as text, handed out
//! as Arrow tables or rendered as a page.

use arrow::array::RecordBatch;
use plyscan_engine::chess::State;

use super::NotableGame;

/// The figures of a report. Scores and results are the player's; without a player, they are White's.
#[derive(Clone, Debug)]
pub struct Dossier {
    #[doc(hidden)]
    pub title: String,
    #[doc(hidden)]
    pub summary: Vec<String>,
    /// A name for which the predicate `player` selects the games of the report's player and of nobody else.
    #[doc(hidden)]
    pub player: Option<String>,
    /// The moves of the opening, in standard notation.
    #[doc(hidden)]
    pub moves: Option<String>,
    /// The position after the moves of the opening, or `None` if the report has no opening.
    #[doc(hidden)]
    pub position: Option<State>,
    #[doc(hidden)]
    pub sections: Vec<Section>,
    #[doc(hidden)]
    pub games: Vec<NotableGame>,
}

/// One table of a report, with its heading.
#[derive(Clone, Debug)]
pub struct Section {
    /// The identifier of the table in [`Dossier::tables`] and on the page.
    pub name: &'static str,
    pub title: &'static str,
    /// The text that explains the figures to the reader.
    pub note: &'static str,
    pub table: RecordBatch,
}

impl Dossier {
    /// Returns the title and the main findings, each on its own line.
    pub fn summary(&self) -> String {
        [&self.title].into_iter().chain(&self.summary).map(|line| format!("{line}\n")).collect()
    }

    /// Returns the tables of the page with their names. Tables without rows are left out.
    pub fn tables(&self) -> impl Iterator<Item = (&'static str, &RecordBatch)> {
        self.sections.iter().map(|section| (section.name, &section.table))
    }
}
