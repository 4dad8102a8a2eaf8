//! This module reads the rows of the tables `games`, `plies` and `annotations` that pass a filter.
//!
//! A [`TableScan`] turns the selection of one morsel into Arrow batches of bounded size. The caller runs the scan, and
//! so decides how the morsels are spread over threads.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::SchemaRef;
use plyscan_engine::chess::Sidecar;
use plyscan_engine::language::Expr;

use super::ply_batches::PlyBatches;
use crate::Result;
use crate::columns::{Batches, Column, GameColumn, TableKind, annotations, batches_or_error};
use crate::corpus::{Corpus, Morsel};
use crate::parallel::{each_or_error, map_in_order};
use crate::scan::{PlyFilter, Scan, Selection};

#[derive(Clone)]
pub struct TableScan {
    /// The scan that selects the games.
    pub scan: Scan,
    plies: Arc<PlyFilter>,
    kind: TableKind,
    columns: Arc<[Column]>,
    schema: SchemaRef,
}

impl TableScan {
    /// Plans the scan. For the table `games`, `filter` must have one value for a game.
    pub fn new(corpus: &Corpus, kind: TableKind, columns: Vec<Column>, filter: Expr) -> TableScan {
        let (scan, plies) = PlyFilter::split(corpus, filter);
        TableScan {
            scan,
            plies: Arc::new(plies),
            kind,
            schema: Column::schema(&columns),
            columns: columns.into(),
        }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Returns the part of the filter that replay decides, both for whole games and for single plies.
    pub fn replayed(&self) -> Expr {
        Expr::and([self.scan.plan().move_expr().clone(), self.plies.expr().clone()])
    }

    /// Returns the rows of the selected games. Rows past `limit` may be left out.
    pub fn batches(&self, selection: Selection, limit: Option<usize>) -> Result<Batches> {
        if !selection.games.any() {
            return Ok(Box::new(std::iter::empty()));
        }
        // A count needs no list of the games.
        if self.kind == TableKind::Games && self.columns.is_empty() {
            let rows = RecordBatchOptions::new().with_row_count(Some(selection.games.count()));
            let batch = RecordBatch::try_new_with_options(self.schema(), Vec::new(), &rows)?;
            return Ok(Box::new(std::iter::once(Ok(batch))));
        }
        let mut indices: Vec<usize> = selection.games.iter().collect();
        if self.kind == TableKind::Games {
            indices.truncate(limit.unwrap_or(usize::MAX));
        }
        let portions = selection.morsel.portions(&self.columns_of_games(), &indices)?.into_iter();
        let (columns, schema) = (self.columns.clone(), self.schema());
        if self.kind == TableKind::Games {
            let morsel = selection.morsel;
            return Ok(Box::new(
                portions.map(move |run| games(&morsel, &indices[run], &columns, schema.clone())),
            ));
        }
        let mut ranges = VecDeque::from(self.plies.ranges(&selection)?);
        Ok(Box::new(portions.flat_map(move |run| -> Batches {
            let later = ranges.split_off(ranges.partition_point(|range| range.index <= indices[run.end - 1]));
            let of_run = std::mem::replace(&mut ranges, later);
            batches_or_error(PlyBatches::new(
                selection.morsel.clone(),
                of_run,
                columns.clone(),
                schema.clone(),
            ))
        })))
    }

    /// Returns the columns of `games` that the rows are built from.
    pub fn columns_of_games(&self) -> Vec<GameColumn> {
        self.columns.iter().flat_map(|column| column.sources()).collect()
    }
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
