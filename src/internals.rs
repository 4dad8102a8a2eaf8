//! What the binary and the benchmarks need beyond the public API.

pub use crate::chess::{Game, Outcome, State};
pub use crate::cli::main;
pub use crate::kernel::{Evaluator, Program, Replay, VectorLevel};
pub use crate::scan::{Plan, ScanOptions};

pub mod measures {
    pub use crate::measures::*;
}

use crate::chess::GameId;
use crate::language::Yields;
use crate::{Corpus, Library, Query, Result};

/// The first games of a corpus.
pub fn games(corpus: &Corpus, count: u64) -> Result<Vec<Game>> {
    corpus.read_games(&(0..count.min(corpus.games())).map(GameId).collect::<Vec<_>>())
}

/// The name of each position predicate, and the call of it that is measured.
pub fn position_predicates() -> Vec<(String, String)> {
    let library = Library::default();
    let measured = library.definitions().filter(|definition| {
        definition.yields == Yields::Position && !definition.name().starts_with("mover_")
    });
    measured.map(|definition| (definition.name().to_owned(), definition.example().into_owned())).collect()
}

pub fn program(query: Query) -> Program {
    Program::new([&query.of_plies()])
}
