//! This module defines the data that is attached to a game after it has been compiled: an engine's analysis, and the values
//! of the user's own columns.
//!
//! Both cover the positions of the main line. They are kept apart from the game's own data, which they never change.

use std::fmt;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use super::readings::Eval;
use crate::chess::MoveWord;
use crate::error::Invalid;
use crate::real::Real;

/// The greatest length of a column's name, in bytes.
const NAME_BYTES: usize = 48;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} cannot name a column: a name has 1 to {NAME_BYTES} bytes, and no comma or control character")]
pub struct BadColumnName(String);

impl Invalid for BadColumnName {}

/// The name of a user's column, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ColumnName(ArrayString<NAME_BYTES>);

impl ColumnName {
    pub fn new(text: &str) -> Result<ColumnName, BadColumnName> {
        let name = text.trim().to_lowercase();
        let is_sound =
            !name.is_empty() && !name.contains(|letter: char| letter.is_control() || letter == ',');
        match ArrayString::from(&name) {
            Ok(name) if is_sound => Ok(ColumnName(name)),
            _ => Err(BadColumnName(text.chars().take(100).collect())),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ColumnName {
    type Error = BadColumnName;

    fn try_from(text: String) -> Result<ColumnName, BadColumnName> {
        ColumnName::new(&text)
    }
}

impl From<ColumnName> for String {
    fn from(name: ColumnName) -> String {
        name.to_string()
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The values of one column in one game. There is one for each position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnValues(pub Vec<Real>);

/// What an engine has found in a game. Each list has an entry for each position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// The name that the engine gave.
    pub engine: String,
    /// The number of nodes that it searched in each position.
    pub nodes: u64,
    /// Whether these evaluations are used even where the game has its own.
    pub replaces_own: bool,
    pub evals: Vec<Eval>,
    /// The engine's move, or [`MoveWord::NONE`] if the position has none.
    pub best_moves: Vec<MoveWord>,
}

impl Analysis {
    /// Returns the evaluation that is used after each move, given the game's own.
    fn evals_in_use(&self, own: &[Eval]) -> Vec<Eval> {
        let after_move = |(index, &engine): (usize, &Eval)| {
            let own = own.get(index).copied().unwrap_or(Eval::NONE);
            let (preferred, other) = if self.replaces_own { (engine, own) } else { (own, engine) };
            if preferred == Eval::NONE { other } else { preferred }
        };
        self.evals.iter().skip(1).enumerate().map(after_move).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    pub analysis: Option<Analysis>,
    /// The columns that have a value in this game, in the order of their names.
    pub columns: Vec<(ColumnName, ColumnValues)>,
    /// The evaluation that is used after each move. It is empty without an analysis.
    evals_in_use: Vec<Eval>,
}

pub static NOTHING_ATTACHED: Attached =
    Attached { analysis: None, columns: Vec::new(), evals_in_use: Vec::new() };

impl Attached {
    pub fn new(
        analysis: Option<Analysis>,
        mut columns: Vec<(ColumnName, ColumnValues)>,
        own_evals: &[Eval],
    ) -> Attached {
        columns.sort_by_key(|&(name, _)| name);
        let evals_in_use = analysis.as_ref().map_or(Vec::new(), |analysis| analysis.evals_in_use(own_evals));
        Attached { analysis, columns, evals_in_use }
    }

    pub fn is_empty(&self) -> bool {
        self.analysis.is_none() && self.columns.is_empty()
    }

    /// Returns the evaluation that is used after each move, given the game's own.
    #[inline]
    pub fn evals_or<'a>(&'a self, own: &'a [Eval]) -> &'a [Eval] {
        if self.analysis.is_some() { &self.evals_in_use } else { own }
    }

    /// Returns the values of a column by ply. They are empty if the game has none.
    #[inline]
    pub fn column(&self, name: ColumnName) -> &[Real] {
        self.columns.iter().find(|(own, _)| *own == name).map_or(&[], |(_, values)| &values.0)
    }

    /// Combines what two copies of a game have. Of two analyses, the one with more nodes stays.
    #[must_use]
    pub fn merged(self, other: Attached, own_evals: &[Eval]) -> Attached {
        let effort = |analysis: &Option<Analysis>| analysis.as_ref().map(|analysis| analysis.nodes);
        let analysis =
            if effort(&other.analysis) > effort(&self.analysis) { other.analysis } else { self.analysis };
        let columns = if self.columns.is_empty() { other.columns } else { self.columns };
        Attached::new(analysis, columns, own_evals)
    }

    /// Estimates the memory that the data takes, in bytes.
    pub fn bytes(&self) -> usize {
        let of_columns = self.columns.iter().map(|(_, values)| size_of_val(&values.0[..]));
        self.evals_in_use.len() * (2 * size_of::<Eval>() + size_of::<MoveWord>()) + of_columns.sum::<usize>()
    }
}
