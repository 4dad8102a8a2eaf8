//! This module narrows a table to a sample for training or testing a model: one part of a split, and a few rows of each game.

use std::num::NonZeroUsize;
use std::sync::Arc;

use plyscan_engine::chess::Sidecars;
use twox_hash::XxHash3_64;

use super::split::{SplitPart, game_hash};
use crate::Result;
use crate::corpus::Morsel;
use crate::scan::{PlyRange, Scan};

/// The choice of a table's rows for a sample. The default value keeps all rows.
#[derive(Clone, Debug, Default)]
pub struct RowSample {
    pub part: Option<Arc<SplitPart>>,
    /// The most rows of one game.
    pub per_game: Option<NonZeroUsize>,
    pub seed: u64,
}

impl RowSample {
    pub fn keeps_all(&self) -> bool {
        self.part.is_none() && self.per_game.is_none()
    }

    pub fn part_name(&self) -> Option<&str> {
        Some(&self.part.as_ref()?.name)
    }

    /// Makes a scan select only the games of the part.
    pub fn restrict(&self, scan: &mut Scan) {
        if let Some(part) = &self.part {
            scan.add_filter(part.clone());
        }
    }

    /// Draws the rows of each game from those in `ranges`. The draw depends only on the seed and on the game's moves.
    pub fn draw(&self, morsel: &Morsel, ranges: Vec<PlyRange>) -> Result<Vec<PlyRange>> {
        let Some(most) = self.per_game else { return Ok(ranges) };
        let (moves, mut drawn, mut rows) = (morsel.moves(Sidecars::NONE)?, Vec::new(), Vec::new());
        for of_game in ranges.chunk_by(|a, b| a.index == b.index) {
            let index = of_game[0].index;
            let seed = game_hash(&moves.get(index)?, self.seed);
            rows.clear();
            for PlyRange { line, plies, .. } in of_game {
                let rank = |ply: usize| {
                    XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(&[line.0, ply as u32]))
                };
                rows.extend(plies.clone().map(|ply| (rank(ply), *line, ply)));
            }
            if rows.len() > most.get() {
                rows.select_nth_unstable(most.get());
                rows.truncate(most.get());
                rows.sort_unstable_by_key(|&(_, line, ply)| (line, ply));
            }
            drawn.extend(rows.iter().map(|&(_, line, ply)| PlyRange { index, line, plies: ply..ply + 1 }));
        }
        Ok(drawn)
    }
}
