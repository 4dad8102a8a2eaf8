//! This module holds the code that the tests of several modules and the fuzzers share.
//!
//! The fixtures in this file build games and corpora from text, and `queries` makes seeded random queries. `NaiveGame`
//! and `Generator` come with slow reference implementations, against which the tests compare the engine. The
//! `oracles` assert what must hold for any input. The tests of other crates use the fixtures, so those are always compiled.

#[cfg(test)]
mod mutants;
#[cfg(test)]
pub mod naive;
#[cfg(test)]
pub mod naive_values;
#[cfg(any(test, feature = "fuzzing"))]
pub mod oracles;
#[cfg(test)]
pub mod queries;
#[cfg(test)]
pub mod sets;
#[cfg(test)]
pub mod trees;

use plyscan_engine::pgn::{Entry, ReadOptions};
use tempfile::TempDir;

use crate::compile::CompileOptions;
use crate::corpus::Corpus;
use crate::input::{ChosenColumns, ExpectedContent, InputBatch, InputEvent, UnpackOptions, Unpacker};

/// Reads `bytes` in any input format. Returns the entries, and the error at which reading stopped, if there was one.
pub fn read_input(mut bytes: &[u8], chunk_bytes: usize, salvage: bool) -> (Vec<Entry>, Option<String>) {
    let mut entries = Vec::new();
    let mut emit = |event: InputEvent<InputBatch>| {
        if let InputEvent::Records(_, batch) = event {
            batch.parse(&ReadOptions { letters: None, salvage }, &ChosenColumns::default(), &mut entries);
        }
        Ok(())
    };
    let options = UnpackOptions {
        chunk_bytes,
        encoding: None,
        salvage,
        columns: ChosenColumns::default(),
        scratch: std::env::temp_dir(),
    };
    let read = Unpacker::new(options, &mut emit).read_stream("input", ExpectedContent::Games, &mut bytes);
    (entries, read.err().map(|error| error.to_string()))
}

/// Compiles PGN. The corpus comes with the temporary folder that holds it.
pub fn compile_text(text: &str, options: &CompileOptions) -> (TempDir, Corpus) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("games.pgn"), folder.path().join("corpus"));
    std::fs::write(&input, text).unwrap();
    crate::compile::compile(&[input], &output, options).unwrap();
    (folder, Corpus::open(output).unwrap())
}

#[cfg(test)]
pub fn compile_games(games: &[plyscan_engine::chess::Game]) -> (TempDir, Corpus) {
    let text: String = games.iter().map(|game| plyscan_engine::pgn::game_text(game, None)).collect();
    compile_text(&text, &CompileOptions::default())
}

/// Copies a corpus into a new temporary folder, without the parts that are not required.
#[cfg(test)]
pub fn without_indexes(corpus: &Corpus) -> (TempDir, Corpus) {
    let folder = tempfile::tempdir().unwrap();
    crate::corpus::test_builder::forge(corpus, folder.path(), |parts| parts.retain(|_, part| part.required));
    let copy = Corpus::open(folder.path()).unwrap();
    (folder, copy)
}
