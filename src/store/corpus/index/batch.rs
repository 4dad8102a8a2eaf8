//! This module computes the data of all indexes for a batch of games.
//!
//! An index is a part of a segment that is derived from the games. Without it a query is slower, but never wrong.
//! Writing and verifying both use [`IndexBatch`], so they compute the same data. The data that only the query engine
//! can compute comes from an [`Indexer`], so that the stored format does not depend on that engine.

use arrow::array::BooleanBufferBuilder;
use plyscan_engine::chess::{Game, Planes};
use plyscan_engine::cpu::VectorLevel;

use super::bit_columns::{ENDING_COLUMNS, columns, ends_without_moves};
use super::departures::{self, Departures};
use super::materials::MaterialLists;
use super::positions::OpeningLines;
use super::skip::{self, Summary};
use crate::corpus::format::part::Part;

/// Computes the index data that needs the query engine. Whoever writes or verifies a segment supplies one, and the
/// thread pool calls it for each batch of games.
pub trait Indexer: Send + Sync {
    /// Appends to `checks` a bit for each move of the games, which is set if the move gives check. Returns the final
    /// board of each game.
    fn find_checks(&self, games: &[Game], checks: &mut BooleanBufferBuilder) -> Vec<Planes>;
}

/// The index data of some consecutive games. It can be computed on any thread.
pub struct IndexBatch {
    pub games: Vec<GameBits>,
    /// A bit for each move, set if it gives check.
    pub checks: BooleanBufferBuilder,
    pub lines: OpeningLines,
    pub materials: MaterialLists,
}

/// One game's bits in the three bitmap indexes: skip, departures and endings.
#[derive(Clone, Copy)]
pub struct GameBits {
    summary: Summary,
    departures: Departures,
    ends_without_moves: bool,
}

impl Default for IndexBatch {
    fn default() -> IndexBatch {
        IndexBatch {
            games: Vec::new(),
            checks: BooleanBufferBuilder::new(0),
            lines: OpeningLines::default(),
            materials: MaterialLists::default(),
        }
    }
}

impl IndexBatch {
    pub fn push(&mut self, games: &[Game], indexer: &dyn Indexer) {
        let last_boards = indexer.find_checks(games, &mut self.checks);
        VectorLevel::best().run(
            #[inline(always)]
            || {
                for (game, last) in games.iter().zip(last_boards) {
                    let moves = game.moves();
                    self.games.push(GameBits {
                        summary: Summary::new(moves, &last),
                        departures: Departures::new(moves),
                        ends_without_moves: ends_without_moves(moves, &last),
                    });
                    self.lines.push(game);
                    self.materials.push(moves.words, last);
                }
            },
        );
    }
}

/// Returns the stored words of each bitmap index for one block of games.
pub fn bit_parts(games: &[GameBits]) -> [(Part, Vec<u64>); 3] {
    [
        (Part::Skip, columns(games, skip::column_count(), |game, word| game.summary.0[word])),
        (Part::Departures, columns(games, departures::COLUMNS, |game, _| game.departures.0)),
        (Part::Endings, columns(games, ENDING_COLUMNS, |game, _| game.ends_without_moves.into())),
    ]
}
