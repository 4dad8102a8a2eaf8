//! This module adds the sections of a report that list names.
//!
//! A report on a player shows which spellings of the name were counted and which similar ones were not, so that the
//! reader can check that it covers the right person. A report on an opening lists who plays it most.

use arrow::array::RecordBatch;
use shakmaty::{ByColor, Color};

use super::contents::{Dossier, Extent};
use super::subject::Subject;
use crate::Result;
use crate::analysis::players;
use crate::analysis::players::{Identity, PlayerRow};

/// A table of names has at most this many rows.
const MAX_TABLE_ROWS: usize = 10;
/// A line of the summary has at most this many names.
const MAX_SUMMARY_NAMES: usize = 5;

/// The names that a report lists, with the most games first.
pub enum Names {
    /// The spellings that are counted as the player's, and the similar ones that are not.
    Spellings { counted: Vec<PlayerRow>, left_out: Vec<PlayerRow> },
    /// The people who play the opening with each colour. A summary lists none.
    Players(ByColor<Vec<PlayerRow>>),
}

impl Names {
    pub(super) fn find(subject: &Subject<'_>, identity: Option<&Identity>, extent: Extent) -> Result<Names> {
        if let Some(identity) = identity {
            let (counted, near) = rayon::join(
                || players::spelling_rows(subject.corpus, &identity.query, subject.filter.clone()),
                || identity.near_spellings(subject.corpus),
            );
            return Ok(Names::Spellings {
                counted: counted?,
                left_out: near?.iter().map(PlayerRow::from).collect(),
            });
        }
        if extent == Extent::Summary {
            return Ok(Names::Players(ByColor::default()));
        }
        let leading = |color| players::leading_players(&subject.scan(Color::White), color);
        let (white, black) = rayon::join(|| leading(Color::White), || leading(Color::Black));
        Ok(Names::Players(ByColor { white: white?, black: black? }))
    }
}

impl Dossier {
    pub(super) fn add_names(&mut self, names: &Names) -> Result<()> {
        match names {
            Names::Spellings { counted, left_out } => self.add_spellings(counted, left_out),
            Names::Players(by_color) => self.add_leading_players(by_color),
        }
    }

    fn add_leading_players(&mut self, by_color: &ByColor<Vec<PlayerRow>>) -> Result<()> {
        for (rows, name, title) in [
            (&by_color.white, "white_players", "Played most with White"),
            (&by_color.black, "black_players", "Played most with Black"),
        ] {
            self.add(name, title, "The score is the player's own.", names_table(rows)?);
        }
        Ok(())
    }

    /// Says which spellings are counted, and which similar ones are not.
    fn add_spellings(&mut self, counted: &[PlayerRow], left_out: &[PlayerRow]) -> Result<()> {
        if counted.len() > 1 {
            let (count, names) = (counted.len(), first_names(counted));
            self.summary.push(format!("{count} spellings are counted together: {names}"));
            let note = "The games under each of these names are counted.";
            self.add("spellings", "Spellings of the name", note, names_table(counted)?);
        }
        if !left_out.is_empty() {
            self.summary.push(format!("Similar names that are left out: {}", first_names(left_out)));
            let note = "These games are not counted. If a name is this player's, `plyscan rename` merges it.";
            self.add("left_out", "Similar names", note, names_table(left_out)?);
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
