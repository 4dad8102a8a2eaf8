//! Rows of `plies`, rebuilt from the move words.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, RecordBatch, RecordBatchOptions, StringArray, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::SchemaRef;

use super::Stretch;
use crate::Result;
use crate::chess::{HeaderField, State};
use crate::columns::{Column, PlyRow, board};
use crate::corpus::Morsel;

const BATCH_ROWS: usize = 8192;

/// The rows of some stretches of one morsel, a batch at a time.
pub struct PlyBatches {
    morsel: Morsel,
    stretches: Vec<Stretch>,
    /// How many of the stretches have been given out.
    done: usize,
    /// The games of the stretches.
    indices: Vec<usize>,
    columns: Arc<[Column]>,
    schema: SchemaRef,
    /// For each column that repeats one of `games`, its values at `indices`.
    of_games: Vec<Option<ArrayRef>>,
}

/// What the columns that need replay are made from.
#[derive(Default)]
struct Replayed {
    rows: Vec<PlyRow>,
    sans: Vec<Option<String>>,
    spent: Vec<Option<f64>>,
}

impl Iterator for PlyBatches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let (start, mut rows) = (self.done, 0);
        while rows < BATCH_ROWS
            && let Some(stretch) = self.stretches.get(self.done)
        {
            rows += stretch.plies.len();
            self.done += 1;
        }
        (rows > 0).then(|| self.batch(&self.stretches[start..self.done], rows))
    }
}

impl PlyBatches {
    pub fn new(
        morsel: Morsel,
        stretches: Vec<Stretch>,
        columns: Arc<[Column]>,
        schema: SchemaRef,
    ) -> Result<PlyBatches> {
        let mut indices: Vec<usize> = stretches.iter().map(|stretch| stretch.index).collect();
        indices.dedup();
        let of_games = columns
            .iter()
            .map(|column| column.of_game().map(|column| morsel.array(column, &indices)).transpose())
            .collect::<Result<_>>()?;
        Ok(PlyBatches { morsel, stretches, done: 0, indices, columns, schema, of_games })
    }

    fn batch(&self, stretches: &[Stretch], rows: usize) -> Result<RecordBatch> {
        let replayed = if self.of_games.iter().any(Option::is_none) {
            self.replay(stretches, rows)?
        } else {
            Replayed::default()
        };
        let mut games = Vec::new();
        if self.of_games.iter().any(Option::is_some) {
            for stretch in stretches {
                let game = self.indices.partition_point(|&index| index < stretch.index);
                games.resize(games.len() + stretch.plies.len(), game as u32);
            }
        }
        let games = UInt32Array::from(games);
        let positions = || replayed.rows.iter().map(|row| &row.position);
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for (column, of_games) in self.columns.iter().zip(&self.of_games) {
            arrays.push(match (column, of_games) {
                (_, Some(values)) => take(values, &games, None)?,
                (Column::Game(_), None) => unreachable!("`new` reads every column of games"),
                (Column::Ply(column), None) => column.array(&replayed.rows),
                (Column::San, None) => {
                    Arc::new(replayed.sans.iter().map(Option::as_deref).collect::<StringArray>())
                }
                (Column::Uci, None) => Arc::new(
                    positions().map(|ply| Some(ply.last_move.parts()?.uci())).collect::<StringArray>(),
                ),
                (Column::TimeSpent, None) => Arc::new(replayed.spent.iter().collect::<Float64Array>()),
                (Column::Board, None) => board::array(positions(), None),
            });
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)?)
    }

    fn replay(&self, stretches: &[Stretch], rows: usize) -> Result<Replayed> {
        let (wants_san, wants_spent) =
            (self.columns.contains(&Column::San), self.columns.contains(&Column::TimeSpent));
        let scores = self.morsel.scores(self.columns.iter().any(|column| column.reads_notes()))?;
        let increment = self.morsel.values(HeaderField::TimeIncrement)?;
        let mut replayed = Replayed { rows: Vec::with_capacity(rows), ..Replayed::default() };
        for of_game in stretches.chunk_by(|a, b| a.index == b.index) {
            let index = of_game[0].index;
            let (id, score) = (self.morsel.id(index), scores.get(index)?);
            let mut wanted = of_game;
            // Not `Score::transitions`, whose copies of the state slow this loop down.
            let mut before: Option<State> = None;
            for row in PlyRow::all(id, score) {
                let Some((stretch, later)) = wanted.split_first() else { break };
                if stretch.plies.contains(&row.ply) {
                    replayed.rows.push(row);
                    if wants_san {
                        replayed.sans.push(before.map(|before| before.san(row.position.last_move)));
                    }
                    if wants_spent {
                        replayed.spent.push(score.seconds_spent(row.ply, increment(index).unwrap_or(0)));
                    }
                }
                if row.ply + 1 == stretch.plies.end {
                    wanted = later;
                }
                before = Some(row.position.state);
            }
        }
        Ok(replayed)
    }
}
