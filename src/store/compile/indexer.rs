//! This module runs the kernels to compute the indexes that need them, for whoever writes or verifies a segment.
//!
//! The module `corpus` stores these indexes, but does not import the kernels. This file joins the two, so writing and
//! verifying always use the same indexer.

#![warn(missing_docs)]

use arrow::array::BooleanBufferBuilder;
use plyscan_engine::chess::{Game, Planes};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::CheckFinder;

use crate::Result;
use crate::corpus::{Corpus, Indexer};

/// The indexer with which plyscan writes every segment.
pub(crate) struct KernelIndexer;

impl Indexer for KernelIndexer {
    fn find_checks(&self, games: &[Game], checks: &mut BooleanBufferBuilder) -> Vec<Planes> {
        let (level, mut finder) = (VectorLevel::best(), CheckFinder::default());
        let find = |game: &Game| {
            let (checked_plies, last_board) = finder.find(level, game.moves());
            checks.append_packed_range(1..game.words.len() + 1, bytemuck::cast_slice(checked_plies));
            last_board
        };
        games.iter().map(find).collect()
    }
}

impl Corpus {
    /// Checks every byte against its checksum, every move for legality, and the headers, the
    /// indexes and the Parquet files against the moves.
    pub fn verify(&self) -> Result<()> {
        self.verify_with(&KernelIndexer)?;
        super::conditions::verify(self)
    }
}
