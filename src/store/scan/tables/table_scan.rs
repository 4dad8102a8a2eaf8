//! This module reads the rows of the tables `games`, `plies`, `moves`, `nodes` and `annotations` that pass a filter.
//!
//! A [`TableScan`] turns the selections of morsels into Arrow batches of bounded size. The caller runs the scan, and
//! so decides how the morsels are spread over threads.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use plyscan_engine::chess::Sidecar;
use plyscan_engine::language::Expr;

use super::ply_batches::PlyBatches;
use super::sample::RowSample;
use super::tally::{GameTally, MOST_MORSELS, Tally, with_counts};
use crate::Result;
use crate::columns::{Batches, Column, GameColumn, TableKind, annotations, batches_or_error};
use crate::corpus::{Corpus, Morsel};
use crate::parallel::{each_or_error, map_in_order};
use crate::scan::{PlyFilter, PlyRange, Scan, Selection};

/// The name of the column that says how many rows a row of a tally stands for.
pub const COUNT_COLUMN: &str = "plyscan_count";

pub fn count_field() -> Field {
    Field::new(COUNT_COLUMN, DataType::Int64, false)
}

/// What a scan does with rows that are equal in its columns. It can tally them only if [`can_tally`](super::tally::can_tally)
/// accepts the columns, and it then takes boards as equal if their material is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EqualRows {
    /// The scan gives every row.
    Repeated,
    /// The scan may leave out a row that equals an earlier one.
    Dropped,
    /// The scan may leave out such a row, and adds [`COUNT_COLUMN`] as its last column.
    Counted,
}

#[derive(Clone)]
pub struct TableScan {
    /// The scan that selects the games.
    pub scan: Scan,
    plies: Arc<PlyFilter>,
    kind: TableKind,
    columns: Arc<[Column]>,
    /// The schema of `columns`, without any count.
    column_schema: SchemaRef,
    equal_rows: EqualRows,
    sample: RowSample,
}

impl TableScan {
    /// Plans the scan. For the table `games`, `filter` must have one value for a game.
    pub fn new(corpus: &Corpus, kind: TableKind, columns: Vec<Column>, filter: Expr) -> TableScan {
        let (scan, plies) = if kind == TableKind::Nodes {
            PlyFilter::split_for_nodes(corpus, filter)
        } else {
            PlyFilter::split(corpus, filter)
        };
        TableScan {
            scan,
            plies: Arc::new(plies),
            kind,
            column_schema: Column::schema(&columns),
            equal_rows: EqualRows::Repeated,
            sample: RowSample::default(),
            columns: columns.into(),
        }
    }

    #[must_use]
    pub fn with_equal_rows(self, equal_rows: EqualRows) -> TableScan {
        TableScan { equal_rows, ..self }
    }

    #[must_use]
    pub fn with_sample(mut self, sample: RowSample) -> TableScan {
        sample.restrict(&mut self.scan);
        TableScan { sample, ..self }
    }

    pub fn schema(&self) -> SchemaRef {
        if self.equal_rows != EqualRows::Counted {
            return self.column_schema.clone();
        }
        let fields = self.columns.iter().map(|column| column.field()).chain([count_field()]);
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// Returns the part of the filter that replay decides, both for whole games and for single plies.
    pub fn replayed(&self) -> Expr {
        Expr::and([self.scan.plan().move_expr().clone(), self.plies.expr().clone()])
    }

    /// Returns the most morsels that [`TableScan::batches`] takes at a time.
    pub fn most_morsels(&self) -> usize {
        if self.tallies_games() { MOST_MORSELS } else { 1 }
    }

    fn tallies_games(&self) -> bool {
        self.kind == TableKind::Games && self.equal_rows != EqualRows::Repeated
    }

    /// Returns the rows of the selected games of some morsels of one segment. Rows past `limit` may be left out.
    pub fn batches(&self, selections: Vec<Selection>, limit: Option<usize>) -> Result<Batches> {
        let mut batches = Vec::new();
        if self.tallies_games() {
            let GameTally { games, counts } = GameTally::new(selections, &self.columns_of_games())?;
            for (morsel, indices) in games {
                batches.push(self.game_batches(morsel, indices)?);
            }
            return Ok(self.counted(Box::new(batches.into_iter().flatten()), counts));
        }
        for selection in selections.into_iter().filter(|selection| selection.games.any()) {
            batches.push(match self.kind {
                TableKind::Games => self.first_games(selection, limit.unwrap_or(usize::MAX))?,
                TableKind::Plies | TableKind::Moves | TableKind::Nodes => self.plies_of(selection)?,
            });
        }
        Ok(Box::new(batches.into_iter().flatten()))
    }

    fn plies_of(&self, selection: Selection) -> Result<Batches> {
        let mut ranges = self.plies.ranges(&selection)?;
        if self.kind == TableKind::Moves {
            // No move leads to ply 0.
            ranges.iter_mut().for_each(|range| range.plies.start = range.plies.start.max(1));
            ranges.retain(|range| !range.plies.is_empty());
        }
        let ranges = self.sample.draw(&selection.morsel, ranges)?;
        if ranges.is_empty() {
            return Ok(Box::new(std::iter::empty()));
        }
        if self.equal_rows == EqualRows::Repeated {
            return self.ply_batches(selection.morsel, ranges);
        }
        let Tally { ranges, counts } = Tally::new(&selection.morsel, &self.columns, &ranges)?;
        Ok(self.counted(self.ply_batches(selection.morsel, ranges)?, counts))
    }

    /// Adds the counts of a tally to its rows, if they are wanted.
    fn counted(&self, batches: Batches, counts: Vec<u32>) -> Batches {
        if self.equal_rows == EqualRows::Counted {
            with_counts(batches, counts, self.schema())
        } else {
            batches
        }
    }

    /// Returns the rows of `games` for at least the first `limit` of the selected games.
    fn first_games(&self, selection: Selection, limit: usize) -> Result<Batches> {
        // A count needs no list of the games.
        if self.columns.is_empty() {
            let rows = RecordBatchOptions::new().with_row_count(Some(selection.games.count()));
            let batch = RecordBatch::try_new_with_options(self.schema(), Vec::new(), &rows)?;
            return Ok(Box::new(std::iter::once(Ok(batch))));
        }
        self.game_batches(selection.morsel, selection.games.iter().take(limit).collect())
    }

    fn game_batches(&self, morsel: Morsel, indices: Vec<usize>) -> Result<Batches> {
        let portions = morsel.portions(&self.columns_of_games(), &indices)?.into_iter();
        let (columns, schema) = (self.columns.clone(), self.column_schema.clone());
        Ok(Box::new(portions.map(move |run| games(&morsel, &indices[run], &columns, schema.clone()))))
    }

    fn ply_batches(&self, morsel: Morsel, ranges: Vec<PlyRange>) -> Result<Batches> {
        let indices = game_indices(&ranges);
        let portions = morsel.portions(&self.columns_of_games(), &indices)?.into_iter();
        let (columns, schema) = (self.columns.clone(), self.column_schema.clone());
        let mut ranges = VecDeque::from(ranges);
        Ok(Box::new(portions.flat_map(move |run| -> Batches {
            let later = ranges.split_off(ranges.partition_point(|range| range.index <= indices[run.end - 1]));
            let of_run = std::mem::replace(&mut ranges, later);
            batches_or_error(PlyBatches::new(morsel.clone(), of_run, columns.clone(), schema.clone()))
        })))
    }

    /// Returns the columns of `games` that the rows are built from.
    pub fn columns_of_games(&self) -> Vec<GameColumn> {
        self.columns.iter().flat_map(|column| column.sources()).collect()
    }
}

/// Returns the index of each game that has one of the ranges, which are ordered by game.
fn game_indices(ranges: &[PlyRange]) -> Vec<usize> {
    ranges.chunk_by(|a, b| a.index == b.index).map(|of_game| of_game[0].index).collect()
}

fn games(morsel: &Morsel, indices: &[usize], columns: &[Column], schema: SchemaRef) -> Result<RecordBatch> {
    let columns = columns.iter().filter_map(|column| column.game_column());
    let arrays = columns.map(|column| morsel.array(column, indices)).collect::<Result<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(indices.len()));
    Ok(RecordBatch::try_new_with_options(schema, arrays, &options)?)
}

impl Scan {
    /// Returns the annotations in the order of the games, and within a game in the order in which they were written. A
    /// batch comes from one stored chunk, so it is small, and only the chunks that have a selected game are decoded.
    pub fn annotations(self) -> Batches {
        let chunks = self.map(games_by_chunk).flat_map(each_or_error);
        Box::new(map_in_order(chunks, 2, |chunk| {
            chunk.and_then(|(morsel, indices)| annotation_batch(&morsel, &indices))
        }))
    }
}

/// Groups the indices of the selected games by the stored chunk that may have their annotations.
fn games_by_chunk(Selection { morsel, games, .. }: Selection) -> Result<Vec<(Morsel, Vec<usize>)>> {
    let runs = morsel.may_have(Sidecar::Annotations)?.into_iter();
    let selected = runs.map(|run| run.filter(|&index| games.get(index)).collect::<Vec<_>>());
    Ok(selected.filter(|indices| !indices.is_empty()).map(|indices| (morsel.clone(), indices)).collect())
}

fn annotation_batch(morsel: &Morsel, indices: &[usize]) -> Result<RecordBatch> {
    let (morsel_moves, mut rows) = (morsel.moves(Sidecar::Annotations.into())?, Vec::new());
    for &index in indices {
        let shown =
            morsel_moves.get(index)?.annotations.iter().filter(|annotation| annotation.kind.name().is_some());
        rows.extend(shown.map(|annotation| (morsel.id(index), annotation)));
    }
    annotations::batch(&rows)
}
