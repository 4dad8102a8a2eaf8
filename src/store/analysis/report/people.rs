//! This module adds the sections of a report that list names.
//!
//! A report on a player shows which spellings of the name were counted and which similar ones were not, so that the
//! reader can check that it covers the right person. A report on an opening lists who plays it most.

use arrow::array::RecordBatch;
use shakmaty::Color;

use super::Dossier;
use super::subject::Subject;
use crate::Result;
use crate::analysis::players;
use crate::analysis::players::{Identity, PlayerRow};

/// A table of names has at most this many rows.
const MAX_TABLE_ROWS: usize = 10;
/// A line of the summary has at most this many names.
const MAX_SUMMARY_NAMES: usize = 5;

impl Dossier {
    pub(super) fn add_leading_players(&mut self, subject: &Subject<'_>) -> Result<()> {
        for (side, name, title) in [
            (Color::White, "white_players", "Played most with White"),
            (Color::Black, "black_players", "Played most with Black"),
        ] {
            let rows = players::leading_players(&subject.scan(Color::White), side)?;
            self.add(name, title, "The score is the player's own.", names_table(&rows)?);
        }
        Ok(())
    }

    /// Says which spellings are counted, and which similar ones are not.
    pub(super) fn add_spellings(&mut self, subject: &Subject<'_>, identity: &Identity) -> Result<()> {
        let counted = players::spelling_rows(subject.corpus, &identity.query, subject.filter.clone())?;
        if counted.len() > 1 {
            let (count, names) = (counted.len(), first_names(&counted));
            self.summary.push(format!("{count} spellings are counted together: {names}"));
            let note = "The games under each of these names are counted.";
            self.add("spellings", "Spellings of the name", note, names_table(&counted)?);
        }
        let left_out: Vec<PlayerRow> =
            identity.near_spellings(subject.corpus)?.iter().map(PlayerRow::from).collect();
        if !left_out.is_empty() {
            self.summary.push(format!("Similar names that are left out: {}", first_names(&left_out)));
            let note = "These games are not counted. If a name is this player's, `plyscan rename` merges it.";
            self.add("left_out", "Similar names", note, names_table(&left_out)?);
        }
        Ok(())
    }
}

fn names_table(rows: &[PlayerRow]) -> Result<RecordBatch> {
    players::table(&rows[..rows.len().min(MAX_TABLE_ROWS)])
}

/// Lists the first few names, each with its number of games.
fn first_names(rows: &[PlayerRow]) -> String {
    let describe = |row: &PlayerRow| {
        let is_shared = rows.iter().filter(|other| other.name == row.name).count() > 1;
        match row.fide_id {
            Some(id) if is_shared => format!("{} with the FIDE id {id} ({})", row.name, row.career.games),
            _ => format!("{} ({})", row.name, row.career.games),
        }
    };
    let mut names: Vec<String> = rows.iter().take(MAX_SUMMARY_NAMES).map(describe).collect();
    if rows.len() > MAX_SUMMARY_NAMES {
        names.push(format!("and {} more", rows.len() - MAX_SUMMARY_NAMES));
    }
    names.join("; ")
}
