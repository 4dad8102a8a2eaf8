//! Defines the errors for a corpus that cannot be opened or written, and for a game that it does not have.
//!
//! Damaged files are reported separately, as [`Error::Damaged`].

use std::path::Path;

use plyscan_engine::chess::GameId;
use plyscan_engine::error::Invalid;

use crate::Error;

/// Why a path cannot be opened, or written, as a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CorpusErrorKind {
    #[error("no such corpus or file")]
    Missing,
    #[error("not a corpus: it has no plyscan.json; `plyscan compile` makes one from PGN")]
    NoManifest,
    #[error("its format version {found} is newer than this plyscan reads ({known}); upgrade plyscan")]
    TooNew { found: u64, known: u32 },
    #[error("is a file, and a corpus is a folder")]
    File,
    #[error("a pipe cannot stand for a corpus; compile it first")]
    Pipe,
    #[error("is not lean, and lean games would be missing from its plies folder")]
    NotLean,
    #[error("is lean, and stores no plies Parquet; query its table plies, or export that")]
    Lean,
    #[error("already holds a corpus; add to it with --append, or replace it with --overwrite")]
    Occupied,
    #[error(
        "is not empty, and not a corpus; choose another folder, or write beside its files with --overwrite"
    )]
    NotEmpty,
    #[error("another process is writing to this corpus")]
    Locked,
    #[error("has been changed since it was opened; open it again")]
    Changed,
}

impl CorpusErrorKind {
    pub fn at(self, path: &Path) -> Error {
        Error::Corpus { path: path.to_owned(), reason: self.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NoSuchGame {
    #[error("there is no game {id}: the corpus has had {next_game} games, numbered from 0")]
    Past { id: GameId, next_game: u64 },
    #[error("there is no game {0}: it has been removed")]
    Removed(GameId),
}

impl Invalid for NoSuchGame {}
