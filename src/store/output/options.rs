//! This module defines the output formats and the options for writing them.
//!
//! [`WriteOptions`] is the request that every front end fills in. An option that has no meaning in the chosen format is
//! an error, which [`WriteOptions::check`] reports.

use std::num::NonZeroUsize;
use std::path::Path;

use plyscan_engine::chess::Keyword;

use super::error::OutputError;
use super::{check_extension, extension};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Csv,
    /// JSON Lines.
    Json,
    Parquet,
    /// An Arrow IPC file.
    Arrow,
    /// PGN of the games in the column `game_id`.
    Pgn,
    /// EPD of the positions that the columns `game_id` and `ply` identify.
    Epd,
    /// A worksheet in HTML, with diagrams from the games in the column `game_id`.
    Html,
}

impl Keyword for Format {
    /// The usual name of each format comes before its aliases.
    const ALL: &[(Format, &str)] = &[
        (Format::Table, "table"),
        (Format::Csv, "csv"),
        (Format::Json, "json"),
        (Format::Json, "jsonl"),
        (Format::Json, "ndjson"),
        (Format::Parquet, "parquet"),
        (Format::Arrow, "arrow"),
        (Format::Arrow, "ipc"),
        (Format::Arrow, "feather"),
        (Format::Pgn, "pgn"),
        (Format::Epd, "epd"),
        (Format::Html, "html"),
    ];
}

impl Format {
    const EXTENSIONS: [&str; 8] = ["csv", "json", "parquet", "arrow", "pgn", "epd", "html", "txt"];

    /// Returns the format that the extension of a path names, if it names one.
    pub fn from_path(path: &Path) -> Option<Format> {
        match extension(path)?.as_str() {
            "txt" => Some(Format::Table),
            "pq" => Some(Format::Parquet),
            extension => Format::from_name(extension),
        }
    }

    /// Returns the format that the name of a file asks for, or `fallback` if it asks for none. It refuses the name of a
    /// format that plyscan does not write.
    pub fn for_file(path: &Path, fallback: Format) -> Result<Format> {
        let Some(format) = Format::from_path(path) else {
            check_extension(Some(path), &Format::EXTENSIONS)?;
            return Ok(fallback);
        };
        Ok(format)
    }

    /// Returns whether a second result in the same file would make the file invalid.
    pub fn holds_one_result(self) -> bool {
        matches!(self, Format::Csv | Format::Parquet | Format::Arrow | Format::Html)
    }

    /// Returns whether the format holds games or positions, and not columns.
    pub fn is_of_games(self) -> bool {
        matches!(self, Format::Pgn | Format::Epd | Format::Html)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Format::Parquet | Format::Arrow)
    }
}

/// How the rows of a result are [written](crate::scan::Matches::write).
/// Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text("1. f3 e5 2. g4 Qh4# 0-1", &Default::default());
/// # let path = _folder.path().join("mates.pgn");
/// let mut options = plyscan::WriteOptions::default();
/// options.mark = true;
/// assert_eq!(corpus.search(&plyscan::Query::parse("checkmate")?).write(path, &options)?, 1);
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct WriteOptions {
    /// In PGN, the comment `{ match }` marks the ply that matched.
    pub mark: bool,
    /// PGN starts at the ply that matched.
    pub from_match: bool,
    /// PGN leaves out the comments, glyphs and variations. Clocks and evaluations stay.
    pub no_annotations: bool,
    /// PGN merges the games into one game with variations, whose comments give the results of each move.
    pub merge: bool,
    /// The number of half-moves of each game that `merge` takes. Without it, all are taken.
    pub merge_depth: Option<NonZeroUsize>,
    /// The number of plies before the match at which EPD, a worksheet's diagram, or PGN with `from_match` starts.
    /// Without it, a worksheet's diagram starts before the idea that the search has found.
    pub before: Option<usize>,
    /// CSV holds all text as it is. Without this, an apostrophe is put before any text that a spreadsheet would take
    /// for a formula.
    pub exact: bool,
    /// CSV starts with a byte-order mark, which tells a spreadsheet its encoding.
    pub spreadsheet: bool,
    /// The heading of a worksheet. Without it, the heading names the players and the themes of the search.
    pub title: Option<String>,
    /// The instruction for the solver. A worksheet prints it under its heading.
    pub task: Option<String>,
    /// The number of half-moves in each answer of a worksheet. Without it, an answer goes on to the point of its idea.
    pub answer_plies: Option<NonZeroUsize>,
}

/// What was [written](crate::scan::Matches::write_with_summary) to a file.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text(r#"[White "=1+1"] 1. e4 *"#, &Default::default());
/// # let path = _folder.path().join("games.csv");
/// let written = corpus.search(&Default::default()).write_with_summary(path, &Default::default())?;
/// assert_eq!((written.rows, written.guarded_cells), (1, 1));
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteSummary {
    /// The number of rows.
    pub rows: u64,
    /// The number of CSV cells that got an apostrophe, because a spreadsheet would have taken them for formulas.
    pub guarded_cells: u64,
}

impl WriteOptions {
    /// Refuses an option that has no meaning in `format`.
    #[doc(hidden)]
    pub fn check(&self, format: Format) -> Result<()> {
        let WriteOptions { mark, from_match, before, spreadsheet, .. } = *self;
        let is_worksheet = format == Format::Html;
        let has_start = from_match || is_worksheet || format == Format::Epd;
        for (flag, is_misplaced, formats) in [
            ("--spreadsheet", spreadsheet && format != Format::Csv, "csv"),
            ("--mark", mark && format != Format::Pgn, "pgn"),
            ("--from-match", from_match && format != Format::Pgn, "pgn"),
            ("--no-annotations", self.no_annotations && format != Format::Pgn, "pgn"),
            ("--merge", self.merge && format != Format::Pgn, "pgn"),
            ("--merge-depth", self.merge_depth.is_some() && !self.merge, "pgn and --merge"),
            ("--mark", mark && self.merge, "pgn without --merge"),
            ("--before", before.is_some() && !has_start, "epd or html, or --from-match"),
            ("--title", self.title.is_some() && !is_worksheet, "html"),
            ("--task", self.task.is_some() && !is_worksheet, "html"),
            ("--answer-plies", self.answer_plies.is_some() && !is_worksheet, "html"),
        ] {
            if is_misplaced {
                return Err(OutputError::NeedsFormat { flag, formats }.into());
            }
        }
        Ok(())
    }
}
