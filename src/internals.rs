//! Exposes what the binary, the tests and the benchmarks need beyond the public API.
//!
//! They are separate crates, so these items must be public, but users should not rely on them.

pub use plyscan_engine::chess::{Game, Outcome, State};
pub use plyscan_engine::cpu::VectorLevel;
pub use plyscan_engine::kernel::{Evaluator, Program, Replay};
pub use plyscan_store::output::for_each_row;

pub use crate::cli::main;
#[cfg(feature = "sql")]
pub use crate::serve::CappedAllocator;

pub mod measures {
    pub use plyscan_engine::measures::*;
}

use arrow::array::RecordBatch;
use plyscan_engine::chess::GameId;
use plyscan_engine::language::Topic;
use plyscan_store::columns::PlyColumn;
use plyscan_store::scan::{Plan, Scan, ScanOptions};

use crate::{Corpus, Library, Query, Result};

/// Reads the first `count` games of a corpus.
pub fn games(corpus: &Corpus, count: u64) -> Result<Vec<Game>> {
    corpus.all_games().take(count as usize).map(|game| Ok(game?.1)).collect()
}

/// Returns the name of each position predicate and theme, with the call of it that the benchmarks measure.
pub fn position_predicates() -> Vec<(String, String)> {
    let library = Library::default();
    let measured = library.definitions().filter(|definition| definition.is_measured());
    measured.map(|definition| (definition.name().to_owned(), definition.example())).collect()
}

/// Returns an example call of each exact theme, motif and mate.
pub fn tactical_themes() -> Vec<String> {
    [Topic::Themes, Topic::Motifs, Topic::Mates]
        .into_iter()
        .flat_map(Library::themes)
        .map(|theme| theme.example())
        .collect()
}

pub fn program(query: Query) -> Program {
    Program::new([&query.of_plies()])
}

/// Counts the games that match, without any shortcut that skips games or plies.
pub fn count_without_skipping(corpus: &Corpus, query: &Query) -> Result<u64> {
    let plan = Plan::new(query.of_games(), ScanOptions { skip: false, ..ScanOptions::default() });
    Ok(Scan::new(corpus, plan).count()?.matched)
}

/// Encodes games as a row group of the Parquet file of plies, and returns its size in bytes.
pub fn encode_plies(games: &[Game]) -> Result<usize> {
    let ids: Vec<GameId> = (0..games.len() as u64).map(GameId).collect();
    Ok(plyscan_store::corpus::encode_plies(&ids, games)?.iter().map(|(bytes, _)| bytes.len()).sum())
}

/// Returns the rows that [`encode_plies`] encodes as an Arrow batch, for comparison with a general Parquet writer.
pub fn ply_batch(first_id: u64, games: &[Game]) -> Result<RecordBatch> {
    let ids: Vec<GameId> = (first_id..).take(games.len()).map(GameId).collect();
    let columns = PlyColumn::all().map(|column| column.array_of_games(&ids, games)).collect();
    Ok(RecordBatch::try_new(PlyColumn::stored_schema(), columns)?)
}
