//! This module defines what a report holds: summary lines, [`Section`]s and notable games.
//!
//! A report is only data, so it can be printed as text, handed out as Arrow tables or rendered as a page. Each section
//! says how it is shown, by its [`Layout`] and the [`CellStyle`] of each column. The HTML file and the server's page
//! both follow those hints, so a new section needs no change in either.

#![warn(missing_docs)]

use arrow::array::RecordBatch;
use plyscan_engine::chess::{MoveWord, Planes, State};
use plyscan_engine::language::Query;
use serde::Serialize;
use shakmaty::{Color, Square};

use super::NotableGame;
use crate::Result;
use crate::corpus::Corpus;

/// The part of a report that is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// Only the summary lines are complete.
    Summary,
    Whole,
}

/// A [report](crate::Corpus::report) on a player or an opening. Scores and results are the player's; without a player,
/// they are White's. [`Plans`](crate::Plans) and a [`Preparation`](crate::Preparation) have their reports in this form too.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let folder = tempfile::tempdir()?;
/// # let (games, path) = (folder.path().join("games.pgn"), folder.path().join("corpus"));
/// # std::fs::write(&games, "1. e4 c5 2. Nf3 1-0")?;
/// # plyscan::compile(&[games], &path, &Default::default())?;
/// # let corpus = plyscan::Corpus::open(&path)?;
/// let mut options = plyscan::DossierOptions::default();
/// options.moves = Some("1.e4 c5".to_owned());
/// let report = corpus.report(&options)?;
/// assert!(report.summary().contains("+1 =0 -0"));
/// assert!(report.tables().any(|(name, _)| name == "results"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

/// One table of a report, with its heading and the hints for showing it. All but the table and the pictures is serialised.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    /// The identifier of the table in [`Dossier::tables`] and on the page.
    pub name: &'static str,
    /// The heading of the section.
    pub title: &'static str,
    /// The text that explains the figures to the reader.
    pub note: &'static str,
    /// The form in which the rows are shown.
    pub layout: Layout,
    /// The names and styles of the columns that a table or a tree shows, in their order.
    pub shown_columns: Vec<(String, CellStyle)>,
    /// The figures, including the columns that are not shown.
    #[serde(skip)]
    pub table: RecordBatch,
    /// The boards that are shown with the table.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
}

/// A board that illustrates a section.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The text below the board, which may be empty.
    pub caption: String,
    /// The pieces.
    pub board: Planes,
    /// The side that is at the bottom.
    pub bottom: Color,
    /// The move whose squares are highlighted. It may be [`MoveWord::NONE`].
    pub last_move: MoveWord,
    /// The arrows, the most important first.
    pub arrows: Vec<Arrow>,
}

/// An arrow from one square to another.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    /// The square at its tail.
    pub from: Square,
    /// The square at its head.
    pub to: Square,
    /// The index of its colour among green, blue, red and orange.
    pub colour: usize,
}

/// The form in which a section is shown.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Layout {
    /// The section is a plain table.
    Table,
    /// The section is a table of lines. Its column `level` has the depth of each row, and `line` has all its moves.
    Tree {
        /// The colour that the report's player has in these lines, or `None` if the report has no player.
        color: Option<&'static str>,
    },
    /// The section is a chart of the column `y` over time.
    Curve {
        /// The column of the horizontal axis.
        x: &'static str,
        /// Whether `x` holds months, such as `2020-07`, and not years.
        is_monthly: bool,
        /// The column of the vertical axis.
        y: &'static str,
        /// Whether `y` holds percentages.
        is_percent: bool,
        /// The column that names the curve of each row, if there can be several. The rows of a curve are adjacent.
        series: Option<&'static str>,
    },
}

/// The way in which the cells of a column are shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CellStyle {
    /// The cell is shown as the text or the number that it is.
    Plain,
    /// The cell repeats what a bar or a link conveys. It is shown only in the HTML file, which is meant for paper.
    Detail,
    /// The cell stays on one line, as a date must.
    OneLine,
    /// The cell is a score, and is followed by a bar of the columns `wins`, `draws` and `losses`.
    ScoreWithBar,
    /// The cell has the new moves of a row of a [`Layout::Tree`], and is indented by the row's level.
    Moves,
    /// The cell has moves from the start, and leads to the explorer for the games of the report's player.
    Line {
        /// The colour that the player has in those games.
        color: &'static str,
    },
    /// The cell is the name of an opening, which is left out where it repeats the row above.
    Opening,
    /// The cell is the name of a theme in the query language, which is shown in words.
    Theme,
    /// The cell leads to the game in the column `game_id`, at the ply in the column `ply`.
    GameLink,
    /// The cell is a share of errors, and leads to a list of those moves.
    Errors {
        /// The value that the moves have in the SQL column `judgement`.
        judgement: &'static str,
        /// Whether the moves are the opponent's.
        by_opponent: bool,
        /// The column that says which moves a row counts: `phase` or `clock`.
        grouped_by: &'static str,
    },
}

impl Section {
    /// Gives a style to these columns.
    pub(crate) fn show(&mut self, columns: &[&str], style: CellStyle) -> &mut Section {
        debug_assert!(columns.iter().all(|name| self.table.column_by_name(name).is_some()));
        for (_, shown) in self.shown_columns.iter_mut().filter(|(name, _)| columns.contains(&name.as_str())) {
            *shown = style;
        }
        self
    }

    /// Leaves out all other columns where the section is shown.
    pub(crate) fn show_only(&mut self, columns: &[&str]) -> &mut Section {
        self.shown_columns.retain(|(name, _)| columns.contains(&name.as_str()));
        self
    }

    /// Shows the wins, draws and losses as a bar beside the score.
    pub(super) fn show_result_bar(&mut self) -> &mut Section {
        self.show(&["score"], CellStyle::ScoreWithBar).show(&["wins", "draws", "losses"], CellStyle::Detail)
    }
}

impl Dossier {
    /// Returns a report that has only a title.
    pub(crate) fn new(title: String) -> Dossier {
        let (summary, player, moves, position, sections, games) = Default::default();
        Dossier { title, summary, player, moves, position, sections, games }
    }

    /// Says in the summary which games the filter lets through, and warns of the names in it.
    pub(crate) fn add_filter(&mut self, corpus: &Corpus, filter: Option<&Query>) -> Result<()> {
        if let Some(query) = filter {
            self.summary.push(format!("Only games that match {}", query.text()));
            self.summary.extend(corpus.name_warnings(query)?);
        }
        Ok(())
    }

    /// Appends a section, and returns it for further hints. It starts as a plain table of the columns that have a value.
    pub(crate) fn add(
        &mut self,
        name: &'static str,
        title: &'static str,
        note: &'static str,
        table: RecordBatch,
    ) -> &mut Section {
        let columns = table.schema_ref().fields().iter().zip(table.columns());
        let filled = columns.filter(|(_, values)| values.null_count() < values.len());
        let shown_columns = filled.map(|(field, _)| (field.name().clone(), CellStyle::Plain)).collect();
        let (layout, pictures) = (Layout::Table, Vec::new());
        self.sections.push_mut(Section { name, title, note, layout, shown_columns, table, pictures })
    }

    /// Returns the title and the main findings, each on its own line.
    pub fn summary(&self) -> String {
        [&self.title].into_iter().chain(&self.summary).map(|line| format!("{line}\n")).collect()
    }

    /// Returns the tables of the page with their names. Tables without rows are left out.
    pub fn tables(&self) -> impl Iterator<Item = (&'static str, &RecordBatch)> {
        self.sections.iter().map(|section| (section.name, &section.table))
    }
}
