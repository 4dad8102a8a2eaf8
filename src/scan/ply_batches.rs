//! Rows of `plies`, rebuilt from the move words.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, RecordBatch, RecordBatchOptions, StringArray, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::SchemaRef;

use super::Stretch;
use crate::chess::{Sidecar, State, Tags};
use crate::columns::{BATCH_BYTES, BATCH_ROWS, Column, PlyRow, board, row_bytes};
use crate::corpus::Morsel;
use crate::{Result, pgn};

/// The rows of some stretches of one morsel, a batch at a time.
pub struct PlyBatches {
    morsel: Morsel,
    /// Those that have not been given out.
    stretches: VecDeque<Stretch>,
    /// The games of the stretches.
    indices: Vec<usize>,
    columns: Arc<[Column]>,
    schema: SchemaRef,
    /// For each column that repeats one of `games`, its values at `indices`.
    of_games: Vec<Option<ArrayRef>>,
    /// The tags of the games with clocks, by rising index, if `time_spent` is asked for.
    timed: Vec<(usize, Tags)>,
}

/// What the columns that need replay are made from.
#[derive(Default)]
struct Replayed {
    rows: Vec<PlyRow>,
    sans: Vec<Option<String>>,
    ucis: Vec<Option<String>>,
    spent: Vec<Option<f64>>,
}

impl Iterator for PlyBatches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let (mut taken, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < BATCH_ROWS
            && bytes < BATCH_BYTES
            && let Some(mut stretch) = self.stretches.pop_front()
        {
            let game = self.place_of(stretch.index);
            let width: usize = self.of_games.iter().flatten().map(|values| row_bytes(values, game)).sum();
            let most_rows = BATCH_BYTES.div_ceil(width.max(1));
            if stretch.plies.len() > most_rows {
                let cut = stretch.plies.start + most_rows;
                self.stretches.push_front(Stretch { index: stretch.index, plies: cut..stretch.plies.end });
                stretch.plies.end = cut;
            }
            rows += stretch.plies.len();
            bytes += stretch.plies.len() * width;
            taken.push(stretch);
        }
        (rows > 0).then(|| self.batch(&taken, rows))
    }
}

impl PlyBatches {
    pub fn new(
        morsel: Morsel,
        stretches: VecDeque<Stretch>,
        columns: Arc<[Column]>,
        schema: SchemaRef,
    ) -> Result<PlyBatches> {
        let mut indices: Vec<usize> = stretches.iter().map(|stretch| stretch.index).collect();
        indices.dedup();
        let of_games = columns
            .iter()
            .map(|column| column.of_game().map(|column| morsel.array(column, &indices)).transpose())
            .collect::<Result<_>>()?;
        let timed =
            if columns.contains(&Column::TimeSpent) { timed_games(&morsel, &indices)? } else { Vec::new() };
        Ok(PlyBatches { morsel, stretches, indices, columns, schema, of_games, timed })
    }

    /// In `indices` and `of_games`.
    fn place_of(&self, index: usize) -> usize {
        self.indices.partition_point(|&earlier| earlier < index)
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
                let game = self.place_of(stretch.index);
                games.resize(games.len() + stretch.plies.len(), game as u32);
            }
        }
        let games = UInt32Array::from(games);
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for (column, of_games) in self.columns.iter().zip(&self.of_games) {
            arrays.push(match (column, of_games) {
                (_, Some(values)) => take(values, &games, None)?,
                (Column::Game(_), None) => unreachable!("`new` reads every column of games"),
                (Column::Ply(column), None) => column.array(&replayed.rows),
                (Column::San, None) => {
                    Arc::new(replayed.sans.iter().map(Option::as_deref).collect::<StringArray>())
                }
                (Column::Uci, None) => {
                    Arc::new(replayed.ucis.iter().map(Option::as_deref).collect::<StringArray>())
                }
                (Column::TimeSpent, None) => Arc::new(replayed.spent.iter().collect::<Float64Array>()),
                (Column::Board, None) => board::array(replayed.rows.iter().map(|row| &row.position), None),
            });
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)?)
    }

    fn replay(&self, stretches: &[Stretch], rows: usize) -> Result<Replayed> {
        let [wants_san, wants_uci, wants_spent] =
            [Column::San, Column::Uci, Column::TimeSpent].map(|column| self.columns.contains(&column));
        let scores =
            self.morsel.scores(self.columns.iter().filter_map(|column| column.sidecar()).collect())?;
        let mut replayed = Replayed { rows: Vec::with_capacity(rows), ..Replayed::default() };
        for of_game in stretches.chunk_by(|a, b| a.index == b.index) {
            let index = of_game[0].index;
            let (id, score) = (self.morsel.id(index), scores.get(index)?);
            let spent = match self.timed.binary_search_by_key(&index, |&(index, _)| index) {
                Ok(found) => pgn::timing(&self.timed[found].1, score.clocks).seconds_spent(score),
                Err(_) => Vec::new(),
            };
            let mut wanted = of_game;
            // Not `Score::transitions`, whose copies of the state slow this loop down.
            let mut before: Option<State> = None;
            for row in PlyRow::all(id, score) {
                let Some((stretch, later)) = wanted.split_first() else { break };
                if stretch.plies.contains(&row.ply) {
                    replayed.rows.push(row);
                    let word = row.position.last_move;
                    if wants_san {
                        replayed.sans.push(before.map(|before| before.san(word)));
                    }
                    if wants_uci {
                        replayed.ucis.push(word.parts().map(|parts| parts.uci(score.castling_mode)));
                    }
                    if wants_spent {
                        replayed.spent.push(spent.get(row.ply).copied().flatten());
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

fn timed_games(morsel: &Morsel, indices: &[usize]) -> Result<Vec<(usize, Tags)>> {
    let (scores, mut timed) = (morsel.scores(Sidecar::Clocks.into())?, Vec::new());
    for &index in indices {
        if !scores.get(index)?.clocks.is_empty() {
            timed.push(index);
        }
    }
    Ok(timed.iter().copied().zip(morsel.tags(&timed)?).collect())
}
