//! Consecutive games that are encoded together, on any thread, and then appended in order.

use parquet::arrow::arrow_writer::ArrowColumnChunk;
use rayon::prelude::*;

use super::Reject;
use super::parquet::encode_batch;
use super::ply_encoder::{PlyChunks, encode_plies};
use super::skip::Summary;
use crate::Result;
use crate::chess::{Game, GameId};
use crate::columns::GameColumn;

/// Larger row groups share their dictionaries better, and smaller ones spread better over threads.
const PLY_ROW_GROUP: usize = 400_000;

pub struct Group {
    pub first: GameId,
    pub games: Vec<Game>,
    pub rejects: Vec<Reject>,
}

pub struct EncodedGroup {
    pub(super) group: Group,
    pub(super) summaries: Vec<Summary>,
    pub(super) games: Vec<ArrowColumnChunk>,
    pub(super) rejects: Vec<ArrowColumnChunk>,
    pub(super) plies: Vec<PlyChunks>,
}

impl Group {
    pub fn starting_at(first: GameId) -> Group {
        Group { first, games: Vec::new(), rejects: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.games.is_empty() && self.rejects.is_empty()
    }

    pub fn encode(self, lean: bool) -> Result<EncodedGroup> {
        let stretches = if lean { Vec::new() } else { self.ply_row_groups() };
        let (games, (summaries, plies)) = rayon::join(
            || encode_batch(&GameColumn::batch(self.first, &self.games)?),
            || {
                let summaries =
                    self.games.par_iter().with_min_len(1024).map(|game| Summary::of(game.score())).collect();
                (
                    summaries,
                    stretches
                        .into_par_iter()
                        .map(|(first, games)| encode_plies(first, games))
                        .collect::<Result<_>>(),
                )
            },
        );
        let rejects = encode_batch(&Reject::batch(&self.rejects)?)?;
        Ok(EncodedGroup { group: self, summaries, games: games?, rejects, plies: plies? })
    }

    /// Stretches of whole games with about equally many positions.
    fn ply_row_groups(&self) -> Vec<(GameId, &[Game])> {
        let positions = |game: &Game| game.words.len() + 1;
        let total: usize = self.games.iter().map(positions).sum();
        let share = total.div_ceil(total.div_ceil(PLY_ROW_GROUP).max(1));
        let (mut stretches, mut start, mut rows) = (Vec::new(), 0, 0);
        for (index, game) in self.games.iter().enumerate() {
            rows += positions(game);
            if rows >= share || index + 1 == self.games.len() {
                stretches.push((GameId(self.first.0 + start as u64), &self.games[start..=index]));
                (start, rows) = (index + 1, 0);
            }
        }
        stretches
    }
}
