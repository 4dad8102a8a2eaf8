//! The public methods that join several layers. The command line and Python call the same ones.

use std::path::Path;

use crate::chess::GameId;
use crate::compile::open_or_compile;
use crate::corpus::Corpus;
use crate::encoding::read_text_file;
use crate::language::{Library, Query};
use crate::measures::power::Weights;
use crate::scan::{Matches, Scan};
use crate::{Error, Result, pgn};

impl Corpus {
    /// Opens a corpus, or a PGN file. That is compiled into the user's cache, and reused until it changes.
    pub fn open_or_compile(path: impl AsRef<Path>) -> Result<Corpus> {
        let (corpus, _) = open_or_compile(path.as_ref(), &())?;
        Ok(corpus)
    }

    /// The number of games that match, counted on rayon's current thread pool.
    pub fn count(&self, query: &Query) -> Result<u64> {
        Ok(Scan::of_games(self, query.of_games()).count()?.matched)
    }

    /// The games that match. The crate's front page has an example.
    pub fn search(&self, query: &Query) -> Matches {
        Matches::new(Scan::of_games(self, query.of_games()), query)
    }

    /// These games as PGN, in this order.
    pub fn pgn(&self, game_ids: &[u64]) -> Result<String> {
        let ids: Vec<GameId> = game_ids.iter().copied().map(GameId).collect();
        Ok(self.read_games(&ids)?.iter().map(|game| pgn::game_text(game, None)).collect())
    }
}

impl Library {
    /// The definitions of these files, in this order.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Library> {
        let mut library = Library::default();
        for path in paths.iter().map(AsRef::as_ref) {
            library.define(&read_text_file(path)?, &path.to_string_lossy())?;
        }
        Ok(library)
    }
}

impl Weights {
    /// Reads a TOML file that sets any of them.
    pub fn read(path: impl AsRef<Path>) -> Result<Weights> {
        let path = path.as_ref();
        Weights::parse(&read_text_file(path)?).map_err(|reason| Error::input(path.display(), reason))
    }
}
