//! This module presents games as a knowledge graph, in the form of tables of nodes and tables of relationships.
//!
//! A [`GraphTable`] describes one table and produces its Arrow batches through a `RowBuilder`. [`GRAPH_TABLES`] lists
//! all the tables, and [`Estimate`] predicts their size. The graph has many rows for every ply, so it is far larger than
//! its games.

mod rows;
mod schema;
mod table;

use arrow::array::RecordBatch;
use plyscan_engine::chess::Sidecars;
use plyscan_engine::measures::power::Weights;

pub use self::schema::GRAPH_TABLES;
pub use self::table::GraphTable;
use crate::Result;
use crate::scan::{Scan, Selection};

/// The number of games from which the size is estimated.
const SAMPLED_GAMES: usize = 16;

/// The size that the graph of a set of games would have.
pub struct Estimate {
    /// The exact number of games. The rows and the bytes are extrapolated.
    pub games: u64,
    pub rows: u64,
    pub bytes: u64,
}

impl Estimate {
    /// Extrapolates from the first few games, by their share of all positions. `size` gives the bytes of a batch of
    /// rows.
    pub fn from_scan(
        scan: &Scan,
        weights: &Weights,
        size: impl Fn(&GraphTable, &RecordBatch) -> Result<usize>,
    ) -> Result<Estimate> {
        let count = |Selection { morsel, games, .. }| {
            let morsel_moves = morsel.moves(Sidecars::NONE)?;
            Ok((games.count(), games.iter().map(|index| morsel_moves.positions(index)).sum::<usize>()))
        };
        let (games, positions) = scan.fold(count, |a, b| (a.0 + b.0, a.1 + b.1))?;
        let sample = scan.clone().games().take(SAMPLED_GAMES).collect::<Result<Vec<_>>>()?;
        let sampled: usize = sample.iter().map(|(_, game)| game.moves().positions()).sum();
        let (mut rows, mut bytes) = (0.0, 0.0);
        for table in &GRAPH_TABLES {
            let batch = table.batch(&sample, weights)?;
            let scale = if table.is_of_games() { positions as f64 / sampled.max(1) as f64 } else { 1.0 };
            rows += scale * batch.num_rows() as f64;
            bytes += scale * size(table, &batch)? as f64;
        }
        Ok(Estimate { games: games as u64, rows: rows as u64, bytes: bytes as u64 })
    }
}
