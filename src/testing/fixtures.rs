//! Games and corpora from text.

use tempfile::TempDir;

use crate::chess::Game;
use crate::pgn::{self, Entry, Splitter};
use crate::{CompileOptions, Corpus};

pub fn read_entries(bytes: &[u8], chunk_bytes: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    let Ok(text) = crate::encoding::decoded(bytes) else { return entries };
    let mut splitter = Splitter::new(text, chunk_bytes);
    while let Some(chunk) = splitter.next_chunk().unwrap() {
        chunk.records().for_each(|(line, record)| pgn::read_record(record, line, &mut entries));
    }
    entries
}

/// The games of a text that has nothing to refuse.
pub fn read_games(bytes: impl AsRef<[u8]>) -> Vec<Game> {
    let game = |entry| match entry {
        Entry::Accepted { game, .. } => game,
        Entry::Refused(refusal) => panic!("refused: {refusal:?}"),
    };
    read_entries(bytes.as_ref(), 1 << 16).into_iter().map(game).collect()
}

pub fn compile_text(text: &str, options: &CompileOptions) -> (TempDir, Corpus) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("games.pgn"), folder.path().join("corpus"));
    std::fs::write(&input, text).unwrap();
    crate::compile(&[input], &output, options).unwrap();
    (folder, Corpus::open(output).unwrap())
}

#[cfg(test)]
pub fn compile_games(games: &[Game]) -> (TempDir, Corpus) {
    compile_text(
        &games.iter().map(|game| pgn::game_text(game, None)).collect::<String>(),
        &CompileOptions::default(),
    )
}

/// The same games, in a folder of its own.
#[cfg(test)]
pub fn without_indexes(corpus: &Corpus) -> (TempDir, Corpus) {
    let folder = tempfile::tempdir().unwrap();
    crate::corpus::forge::forge(corpus, folder.path(), |parts| parts.retain(|_, part| part.required));
    let copy = Corpus::open(folder.path()).unwrap();
    (folder, copy)
}
