//! Defines the structs that cross to and from Python as dictionaries, for the methods of a corpus that take or return
//! many values.
//!
//! Each field's name is a key of the dictionary, so it must match the name that the Python code uses.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::results::NativeResult;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SearchKeywords {
    pub limit: Option<usize>,
    pub sort: Option<String>,
    pub columns: Option<Vec<String>>,
    pub every_ply: bool,
    pub distinct: bool,
    pub sample: Option<usize>,
    pub seed: u64,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ExploreKeywords {
    pub fen: Option<String>,
    pub filter: Option<String>,
    pub depth: usize,
    pub min_games: Option<u64>,
    pub names: bool,
    pub openings: Option<PathBuf>,
    pub top: Option<usize>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct WriteKeywords {
    pub mark: bool,
    pub from_match: bool,
    pub before: Option<usize>,
    pub exact: bool,
    pub title: Option<String>,
    pub task: Option<String>,
    pub answer_plies: Option<std::num::NonZeroUsize>,
}

/// The parts of a report on a player or an opening: its summary, its HTML page, and its tables by name.
#[derive(IntoPyObject)]
pub struct DossierFields {
    pub summary: String,
    pub html: String,
    pub tables: Vec<(&'static str, NativeResult)>,
}
