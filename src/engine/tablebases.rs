//! This module looks positions up in Syzygy tablebases.
//!
//! The answers are those of the tables, which take no account of the position's half-move clock.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakmaty::Chess;
use shakmaty_syzygy::{SyzygyError, Tablebase};

use crate::chess::{Keyword, State};
use crate::{Error, Result};

/// What a tablebase says about a position, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metric {
    /// 2 is a win, 0 a draw and -2 a loss. 1 and -1 are a win and a loss that the fifty-move rule turns into a draw.
    Wdl,
    /// The half-moves to the next capture, pawn move or mate with best play. It has the sign of `Wdl`.
    Dtz,
}

impl Keyword for Metric {
    const ALL: &[(Metric, &str)] = &[(Metric::Wdl, "wdl"), (Metric::Dtz, "dtz")];
}

impl Metric {
    /// Returns the message for a query that asks for the metric although no tablebases were given.
    pub fn lacks_tablebases(self) -> String {
        format!("{} needs Syzygy tablebases; name their folder with --syzygy", self.name())
    }
}

/// The tables of some folders. Clones share the open files, and two values are equal if their folders are.
#[derive(Clone, Default)]
pub struct Tablebases {
    folders: PathBuf,
    tables: Arc<Tablebase<Chess>>,
}

impl Tablebases {
    /// Lists the tables of a folder, or of several that are separated as in the variable `PATH`. A file is opened only when
    /// it is needed.
    pub fn open(folders: &Path) -> Result<Tablebases> {
        let listed = if folders.is_dir() {
            vec![folders.to_owned()]
        } else {
            std::env::split_paths(folders).collect()
        };
        let (mut tables, mut absolute) = (Tablebase::new(), Vec::new());
        for folder in listed {
            let count = tables.add_directory(&folder).map_err(|error| match error.kind() {
                std::io::ErrorKind::InvalidData => {
                    Error::input(folder.display(), "a table here has the wrong size; download it again")
                }
                _ => Error::at(&folder)(error),
            })?;
            if count == 0 {
                return Err(Error::input(
                    folder.display(),
                    "this folder has no Syzygy table, such as KQvK.rtbw",
                ));
            }
            absolute.push(std::path::absolute(&folder).map_err(Error::at(&folder))?);
        }
        let folders = std::env::join_paths(absolute).map_or_else(|_| folders.to_owned(), PathBuf::from);
        Ok(Tablebases { folders, tables: Arc::new(tables) })
    }

    /// Returns the path with which [`Tablebases::open`] finds the same tables from any working directory.
    pub fn folders(&self) -> &Path {
        &self.folders
    }

    /// Returns the number of pieces, with the kings, in the largest table.
    pub fn most_pieces(&self) -> usize {
        self.tables.max_pieces()
    }

    /// Looks a position up. Returns `None` if it needs a table that is missing, or if a side may still castle.
    pub fn probe(&self, metric: Metric, state: &State) -> Result<Option<i32>> {
        if state.planes.occupied().count() > self.most_pieces() {
            return Ok(None);
        }
        let Some(position) = state.to_chess() else { return Ok(None) };
        let answer = match metric {
            Metric::Wdl => self.tables.probe_wdl_after_zeroing(&position).map(|wdl| wdl as i32),
            Metric::Dtz => self.tables.probe_dtz(&position).map(|dtz| dtz.ignore_rounding().0),
        };
        match answer {
            Ok(value) => Ok(Some(value)),
            Err(error @ SyzygyError::ProbeFailed { .. }) => Err(Error::input(self.folders.display(), error)),
            Err(SyzygyError::Castling | SyzygyError::TooManyPieces | SyzygyError::MissingTable { .. }) => {
                Ok(None)
            }
        }
    }
}

impl PartialEq for Tablebases {
    fn eq(&self, other: &Tablebases) -> bool {
        self.folders == other.folders
    }
}

impl Eq for Tablebases {}

impl Hash for Tablebases {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folders.hash(state);
    }
}

impl fmt::Debug for Tablebases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.folders.fmt(f)
    }
}
