//! This module defines [`ExportRequest`], which writes the table `games`, `plies`, `moves` or `nodes` to a file.
//!
//! The rows come from a SQL session, except when filtered games are written as PGN, EPD or a worksheet. Those formats
//! need the matching ply, so their rows come from a search.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plyscan_engine::chess::Keyword;
use plyscan_engine::language::Expr;
use plyscan_store::columns::{
    BeforeColumn, Column, GameColumn, HeaderColumn, LineColumn, MoveColumn, MoverColumn, PlyColumn, TableKind,
};
use plyscan_store::output::Format;
use plyscan_store::scan::{Matches, ResultSet, RowSample, Scan, SearchTerms};

use super::{RequestError, Sampling};
use crate::{Corpus, Query, Result, Rows, Session, WriteOptions, WriteSummary};

/// The table that an [`ExportRequest`] writes. That type has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExportedTable {
    /// It has a row for each game.
    #[default]
    Games,
    /// It has a row for each position of each main line.
    Plies,
    /// It has a row for each position of each game, with its variations.
    Nodes,
    /// It has a row for each move of each main line, with the position before it.
    Moves,
}

/// An export, as `plyscan export` makes it. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # let sample = std::fs::read_to_string("data/sample.pgn").unwrap();
/// # let (_folder, corpus) = plyscan_store::testing::compile_text(&sample, &Default::default());
/// let session = plyscan::Session::new(&corpus, &Default::default())?;
/// let mut request = plyscan::ExportRequest::default();
/// request.table = plyscan::ExportedTable::Plies;
/// request.filter = Some("checkmate".to_owned());
///
/// let folder = tempfile::tempdir()?;
/// let written = request.write(&corpus, &session, folder.path().join("mates.parquet"), &Default::default())?;
/// assert_eq!(written.rows, corpus.count(&plyscan::Query::parse("checkmate")?)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The table to write.
    pub table: ExportedTable,
    /// A query that selects the games, the plies at which it holds, or the moves that are played there. The session
    /// parses it with its library. It is deserialised from `where`.
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// The filter may match in any line of a game, and `nodes` is written in place of `plies`.
    pub variations: bool,
    /// The columns to write. Without them, it writes all columns of `games`, the stored ones of `plies`, or the usual ones
    /// of `moves`.
    pub columns: Option<Vec<String>>,
    /// How the rows are split and drawn.
    pub sampling: Sampling,
}

impl ExportRequest {
    /// Writes the rows to a file, in the format that its extension names, or else as Parquet. `session` must be one on
    /// `corpus`. With a split, each part gets a file, such as `set-train.parquet` for the path `set.parquet`.
    pub fn write(
        &self,
        corpus: &Corpus,
        session: &Session,
        path: impl AsRef<Path>,
        options: &WriteOptions,
    ) -> Result<WriteSummary> {
        let format = Format::for_file(path.as_ref(), Format::Parquet)?;
        let mut all = WriteSummary::default();
        for part in self.parts(corpus, session, format)? {
            let written = part.rows.write_file(&part.path(path.as_ref()), format, options)?;
            all.rows += written.rows;
            all.guarded_cells += written.guarded_cells;
        }
        Ok(all)
    }

    /// Returns the rows that each file of this format needs.
    pub(crate) fn parts(
        &self,
        corpus: &Corpus,
        session: &Session,
        format: Format,
    ) -> Result<Vec<ExportedPart>> {
        let part = |sample: RowSample| {
            Ok(ExportedPart { rows: self.rows(corpus, session, format, sample.clone())?, sample })
        };
        self.sampling.samples(corpus)?.into_iter().map(part).collect()
    }

    fn rows(
        &self,
        corpus: &Corpus,
        session: &Session,
        format: Format,
        sample: RowSample,
    ) -> Result<ResultSet> {
        let stored = || PlyColumn::all().map(Column::Ply);
        let added = corpus.added_columns(TableKind::Plies);
        let (kind, usual) = match self.table {
            ExportedTable::Games if sample.per_game.is_some() => {
                return Err(RequestError::DrawFromGames.into());
            }
            ExportedTable::Moves if self.variations => return Err(RequestError::MovesOfVariations.into()),
            ExportedTable::Moves if format.is_of_games() => {
                return Err(RequestError::MovesAsGames(format.name()).into());
            }
            ExportedTable::Moves => {
                (TableKind::Moves, usual_columns_of_moves().into_iter().chain(added).collect())
            }
            ExportedTable::Games => (TableKind::Games, corpus.columns(TableKind::Games)),
            ExportedTable::Plies if !self.variations => (TableKind::Plies, stored().chain(added).collect()),
            ExportedTable::Plies | ExportedTable::Nodes => {
                (TableKind::Nodes, stored().chain(LineColumn::all().map(Column::Line)).collect())
            }
        };
        let as_games = format.is_of_games();
        let columns = match &self.columns {
            None if as_games => kind.order().to_vec(),
            None => usual,
            Some(_) if as_games => return Err(RequestError::ColumnsOfGames(format.name()).into()),
            Some(names) => names.iter().map(|name| corpus.column(kind, name)).collect::<Result<_, _>>()?,
        };
        let mut query =
            self.filter.as_deref().map(|text| Query::parse_with(text, session.library())).transpose()?;
        if self.variations && kind == TableKind::Games {
            query = query.map(Query::in_any_line);
        }
        let filter = query.as_ref().map(Query::game_text);
        // Only the formats that hold games look at the query, to find the plies that show it.
        match query.filter(|_| as_games) {
            Some(query) if kind == TableKind::Games => {
                let mut scan = Scan::new(corpus, query.to_game_expr());
                sample.restrict(&mut scan);
                Ok(Matches::new(scan, &query).into())
            }
            query => {
                let mut rows = sql_result(session.table(kind, filter.as_deref(), &columns, sample)?, corpus);
                rows.search = Some(Arc::new(SearchTerms { query, ranking: None, every_ply: true }));
                Ok(rows)
            }
        }
    }
}

fn usual_columns_of_moves() -> Vec<Column> {
    let of_position = [BeforeColumn::MoveNumber, BeforeColumn::Fen, BeforeColumn::Clock].map(Column::Before);
    let of_move = [Column::Uci, Column::San, Column::Move(MoveColumn::Mover)];
    let ratings = [MoverColumn::Rating, MoverColumn::OpponentRating].map(Column::Mover);
    let result = Column::Game(GameColumn::Header(HeaderColumn::Outcome));
    [TableKind::Moves.order(), &of_position, &of_move, &ratings, &[result]].concat()
}

/// The rows of one file of an export.
pub(crate) struct ExportedPart {
    sample: RowSample,
    pub rows: ResultSet,
}

impl ExportedPart {
    /// Returns the name of the part, or `None` if the export is not split.
    pub fn name(&self) -> Option<&str> {
        self.sample.part_name()
    }

    /// Counts the games of the corpus that belong to this part, whatever the filter is.
    pub fn games(&self, corpus: &Corpus) -> Result<u64> {
        let mut scan = Scan::new(corpus, Expr::Constant(true));
        self.sample.restrict(&mut scan);
        Ok(scan.count()?.matched)
    }

    /// Returns the file of this part, given the one that the user has named.
    pub fn path(&self, named: &Path) -> PathBuf {
        let Some(part) = self.name() else { return named.to_owned() };
        let mut file = named.file_stem().unwrap_or_default().to_owned();
        file.push(format!("-{part}"));
        named.with_file_name(file).with_added_extension(named.extension().unwrap_or_default())
    }
}

/// Turns the rows of a statement on `corpus` into a result set. A second reader runs the query again.
pub(crate) fn sql_result(rows: Rows, corpus: &Corpus) -> ResultSet {
    let again = rows.repeater();
    ResultSet::started(rows.schema(), Box::new(rows), move || Ok(Box::new(again()?)), corpus)
}
