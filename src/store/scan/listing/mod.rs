//! This module defines the columns that a search can list, and builds their Arrow arrays for rows of one morsel.
//!
//! A row of a search joins a game with at most one of its plies. So it can have the columns of both `games` and
//! `nodes`, and those about a position are NULL in a row without a ply.

pub mod batch_sizer;
pub mod hit;
pub mod matches;
pub mod order;
pub mod result_set;
pub mod row_batches;
pub mod row_selector;
pub mod shortlist;
pub mod sorted_runs;
pub mod witness;

use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanBuilder, Float64Array, Int32Builder, Int64Array, RecordBatch, StringArray,
    StringBuilder, UInt32Array, new_null_array,
};
use arrow::compute::{concat, take};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use plyscan_engine::chess::{DistanceTarget, LineCursor, LineId, MoveWord, Sidecars, State};
use plyscan_engine::real::Real;
use shakmaty::Color;

use super::PlyRange;
use super::tables::ply_batches::PlyBatches;
use crate::Result;
use crate::columns::{BATCH_BYTES, Column, ColumnError, GameColumn, LineColumn, TableKind, row_bytes};
use crate::corpus::{Corpus, Morsel};

/// The most rows in a batch. Sorted rows come from all over the corpus, so even in a batch this large a morsel is
/// opened for only a few.
pub const MOST_ROWS: usize = 1 << 15;

const DEFAULT_COLUMNS: [&str; 13] = [
    "game_id",
    "white",
    "black",
    "white_elo",
    "black_elo",
    "result",
    "eco",
    "year",
    "ply_count",
    "line",
    "ply",
    "san",
    "fen",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListedColumn {
    /// A column of `games`, or a column of `nodes` at the ply that matched.
    Column(Column),
    Fen,
    SortValue,
    /// The column `sort_value` of a number that may have fractions.
    RealSortValue,
    /// The sort value of a search for similar positions.
    Distance,
    /// Whether the row's board is nearer to the target of that search with its colours reversed.
    Reversed(DistanceTarget),
}

/// A row of a search, within a morsel.
#[derive(Clone, Copy)]
pub struct FoundRow {
    /// The game's index in its morsel.
    pub index: usize,
    /// The line that matched. It is the main line if none has been looked for yet.
    pub line: LineId,
    /// The ply that the row shows. It is `None` if there is no such ply, or if it has not been looked for yet.
    pub ply: Option<usize>,
    pub sort_value: Option<i64>,
}

impl FoundRow {
    pub fn of_game(index: usize) -> FoundRow {
        FoundRow { index, line: LineId::MAIN, ply: None, sort_value: None }
    }
}

impl ListedColumn {
    /// Returns the default columns. Only a search of variations has the column `line`.
    pub fn usual(has_lines: bool) -> Vec<ListedColumn> {
        let names = DEFAULT_COLUMNS.into_iter().filter(|&name| has_lines || name != "line");
        names.filter_map(|name| ListedColumn::named(name).ok()).collect()
    }

    /// Finds a column by its name, among the built-in ones and those that the user has attached to a corpus.
    pub fn named_in(corpus: &Corpus, name: &str) -> Result<ListedColumn, ColumnError> {
        ListedColumn::named(name).or_else(|_| corpus.column(TableKind::Nodes, name).map(ListedColumn::Column))
    }

    /// Finds a built-in column by its name.
    pub fn named(name: &str) -> Result<ListedColumn, ColumnError> {
        let [corpus, own_id] = GameColumn::OF_UNION.map(|column| ListedColumn::Column(Column::Game(column)));
        let own = [ListedColumn::Fen, ListedColumn::SortValue, corpus, own_id]
            .into_iter()
            .find(|own| own.name().eq_ignore_ascii_case(name.trim()));
        let of_tables = || {
            TableKind::Games.column(name).or_else(|_| TableKind::Nodes.column(name)).map(ListedColumn::Column)
        };
        own.map_or_else(of_tables, Ok)
    }

    pub fn name(&self) -> &str {
        match self {
            ListedColumn::Column(column) => column.name(),
            ListedColumn::Fen => "fen",
            ListedColumn::SortValue | ListedColumn::RealSortValue => "sort_value",
            ListedColumn::Distance => "distance",
            ListedColumn::Reversed(_) => "reversed",
        }
    }

    pub fn is_of_ply(self) -> bool {
        match self {
            ListedColumn::Column(column) => column.game_column().is_none(),
            ListedColumn::Fen | ListedColumn::Reversed(_) => true,
            ListedColumn::SortValue | ListedColumn::RealSortValue | ListedColumn::Distance => false,
        }
    }

    pub fn field(self) -> Field {
        match self {
            ListedColumn::Column(column) if self.is_of_ply() => column.field().with_nullable(true),
            ListedColumn::Column(column) => column.field(),
            ListedColumn::Fen => Field::new(self.name(), DataType::Utf8, true),
            ListedColumn::RealSortValue => Field::new(self.name(), DataType::Float64, true),
            ListedColumn::SortValue | ListedColumn::Distance => {
                Field::new(self.name(), DataType::Int64, true)
            }
            ListedColumn::Reversed(_) => Field::new(self.name(), DataType::Boolean, true),
        }
    }

    pub fn schema(columns: &[ListedColumn]) -> SchemaRef {
        Arc::new(Schema::new(columns.iter().map(|column| column.field()).collect::<Vec<_>>()))
    }

    /// Cuts `rows`, which must be in ascending order, into runs that each fit in a batch, both by their number and by
    /// the bytes of these columns.
    pub fn portions<'a>(
        columns: &[ListedColumn],
        morsel: &Morsel,
        rows: &'a [FoundRow],
    ) -> Result<Vec<&'a [FoundRow]>> {
        let sources: Vec<GameColumn> = columns.iter().flat_map(|column| column.sources()).collect();
        let mut indices: Vec<usize> = rows.iter().map(|row| row.index).collect();
        indices.dedup();
        if indices.is_empty() {
            return Ok(Vec::new());
        }
        // The values of each of these runs of games fit in a batch, as long as no game is repeated.
        let runs_of_games = morsel.portions(&sources, &indices)?;
        if indices.len() == rows.len() {
            return Ok(runs_of_games.into_iter().map(|run| &rows[run]).collect());
        }
        let mut widths = vec![0; morsel.len()];
        for run in runs_of_games {
            add_widths(&sources, morsel, &indices[run], &mut widths)?;
        }
        let (mut portions, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (end, row) in rows.iter().enumerate() {
            if bytes >= BATCH_BYTES || end - start == MOST_ROWS {
                portions.push(&rows[start..end]);
                (start, bytes) = (end, 0);
            }
            bytes += widths[row.index];
        }
        portions.push(&rows[start..]);
        Ok(portions)
    }

    /// Gives the columns of `games` whose values this column repeats.
    fn sources(self) -> Vec<GameColumn> {
        match self {
            ListedColumn::Column(Column::Mover(column)) => {
                Color::ALL.map(|color| column.game_column_for(color)).into()
            }
            ListedColumn::Column(column) => column.game_column().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Builds a batch of these columns. `rows` must be in ascending order, by game, line and ply.
    pub fn batch(columns: &[ListedColumn], morsel: &Morsel, rows: &[FoundRow]) -> Result<RecordBatch> {
        if rows.is_empty() {
            return Ok(RecordBatch::new_empty(ListedColumn::schema(columns)));
        }
        let arrays = columns.iter().map(|column| column.array(morsel, rows)).collect::<Result<_>>()?;
        Ok(RecordBatch::try_new(ListedColumn::schema(columns), arrays)?)
    }

    fn array(self, morsel: &Morsel, rows: &[FoundRow]) -> Result<ArrayRef> {
        match self {
            ListedColumn::Column(column) if let Some(column) = column.game_column() => {
                games_column(column, morsel, rows)
            }
            ListedColumn::Column(Column::Line(column)) => line_column(column, morsel, rows),
            ListedColumn::Column(column) => plies_column(column, morsel, rows),
            ListedColumn::SortValue | ListedColumn::Distance => {
                Ok(Arc::new(rows.iter().map(|row| row.sort_value).collect::<Int64Array>()))
            }
            ListedColumn::RealSortValue => {
                Ok(Arc::new(rows.iter().map(|row| Real(row.sort_value?).known()).collect::<Float64Array>()))
            }
            ListedColumn::Fen => fens(morsel, rows),
            ListedColumn::Reversed(target) => {
                let mut values = BooleanBuilder::new();
                for_each_state(morsel, rows, |_, state| {
                    values.append_value(target.is_nearer_reversed(&state.planes))
                })?;
                Ok(Arc::new(values.finish()))
            }
        }
    }
}

/// Adds to `widths[index]`, for each of these games, the bytes of text and moves that the game has in `columns`.
fn add_widths(
    columns: &[GameColumn],
    morsel: &Morsel,
    indices: &[usize],
    widths: &mut [usize],
) -> Result<()> {
    for &column in columns {
        if column == GameColumn::Score {
            let morsel_moves = morsel.moves(Sidecars::NONE)?;
            indices
                .iter()
                .for_each(|&index| widths[index] += morsel_moves.positions(index) * size_of::<MoveWord>());
        } else if !column.field().data_type().is_primitive() {
            let values = morsel.array(column, indices)?;
            indices.iter().enumerate().for_each(|(row, &index)| widths[index] += row_bytes(&values, row));
        }
    }
    Ok(())
}

/// Builds a column of `games`, repeating a game's value for each of its rows.
fn games_column(column: GameColumn, morsel: &Morsel, rows: &[FoundRow]) -> Result<ArrayRef> {
    let (mut indices, mut offsets) = (Vec::new(), Vec::new());
    for of_game in rows.chunk_by(|a, b| a.index == b.index) {
        offsets.resize(offsets.len() + of_game.len(), indices.len() as u32);
        indices.push(of_game[0].index);
    }
    let values = morsel.array(column, &indices)?;
    if indices.len() == rows.len() {
        Ok(values)
    } else {
        Ok(take(&values, &UInt32Array::from(offsets), None)?)
    }
}

/// Builds a column of `plies`, with NULL for the rows that have no ply.
fn plies_column(column: Column, morsel: &Morsel, rows: &[FoundRow]) -> Result<ArrayRef> {
    let range = |row: &FoundRow| {
        row.ply.map(|ply| PlyRange { index: row.index, line: row.line, plies: ply..ply + 1 })
    };
    if rows.iter().all(|row| row.ply.is_none()) {
        return Ok(new_null_array(column.field().data_type(), rows.len()));
    }
    let ranges = rows.iter().filter_map(range).collect();
    let batches = PlyBatches::new(morsel.clone(), ranges, [column].into(), Column::schema(&[column]))?;
    let parts = batches.map(|batch| Ok(batch?.column(0).clone())).collect::<Result<Vec<_>>>()?;
    let values = concat(&parts.iter().map(|part| &**part).collect::<Vec<_>>())?;
    let mut offsets = 0..;
    let offsets: UInt32Array = rows.iter().map(|row| row.ply.and_then(|_| offsets.next())).collect();
    Ok(take(&values, &offsets, None)?)
}

fn line_column(column: LineColumn, morsel: &Morsel, rows: &[FoundRow]) -> Result<ArrayRef> {
    let (trees, mut values) = (morsel.trees(Sidecars::NONE)?, Int32Builder::with_capacity(rows.len()));
    for row in rows {
        values.append_option(column.value(row.line, trees.moves.variations(row.index)?));
    }
    Ok(Arc::new(values.finish()))
}

fn fens(morsel: &Morsel, rows: &[FoundRow]) -> Result<ArrayRef> {
    if rows.iter().all(|row| row.ply.is_none()) {
        return Ok(Arc::new(StringArray::new_null(rows.len())));
    }
    let mut fens = StringBuilder::new();
    for_each_state(morsel, rows, |row, state| fens.append_option(row.ply.map(|_| state.fen())))?;
    Ok(Arc::new(fens.finish()))
}

/// Calls `visit` with each row and its position. A row without a ply has the default ply of its line.
fn for_each_state(
    morsel: &Morsel,
    rows: &[FoundRow],
    mut visit: impl FnMut(&FoundRow, &State),
) -> Result<()> {
    let trees = morsel.trees(Sidecars::NONE)?;
    for of_game in rows.chunk_by(|a, b| a.index == b.index) {
        let (on_main_line, in_variations) =
            of_game.split_at(of_game.partition_point(|row| row.line == LineId::MAIN));
        let moves = trees.moves.get(of_game[0].index)?;
        let states = moves.states_at(on_main_line.iter().map(|row| row.ply.unwrap_or(moves.default_ply())));
        on_main_line.iter().zip(states).for_each(|(row, state)| visit(row, &state));
        if in_variations.is_empty() {
            continue;
        }
        let tree = trees.get(of_game[0].index)?;
        let mut cursor = LineCursor::new(&tree);
        for row in in_variations {
            cursor.go_to(row.line);
            let ply = row.ply.unwrap_or(cursor.moves().default_ply());
            visit(row, cursor.state_at(ply));
        }
    }
    Ok(())
}
