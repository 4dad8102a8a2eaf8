//! What a report has found.

use arrow::array::RecordBatch;

use super::NotableGame;
use crate::chess::State;

/// The figures of a report. Scores and results are the player's; without a player, they are White's.
#[derive(Clone, Debug)]
pub struct Dossier {
    pub(crate) title: String,
    pub(crate) summary: Vec<String>,
    /// With this name, the predicate `player` selects the games of just the report's player.
    pub(crate) player: Option<String>,
    /// The moves of the opening, in standard notation.
    pub(crate) moves: Option<String>,
    /// That of the opening.
    pub(crate) position: Option<State>,
    pub(crate) sections: Vec<Section>,
    pub(crate) games: Vec<NotableGame>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    /// What its figures mean.
    pub note: &'static str,
    pub table: RecordBatch,
}

impl Dossier {
    /// The main findings, a line each.
    pub fn summary(&self) -> String {
        [&self.title].into_iter().chain(&self.summary).map(|line| format!("{line}\n")).collect()
    }

    /// The tables of the page, by name. Those without rows are left out.
    pub fn tables(&self) -> impl Iterator<Item = (&'static str, &RecordBatch)> {
        self.sections.iter().map(|section| (section.name, &section.table))
    }
}
