//! This module defines and builds the columns of `plies` that show attached data: an engine's analysis, and the user's own
//! columns. All are NULL in a variation.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int64Array, Int64Builder, StringBuilder};
use arrow::datatypes::{DataType, Field};
use plyscan_engine::chess::{ColumnName, GameMoves, Keyword};
use plyscan_engine::real::Real;

/// A column that the user has attached. The field names are part of the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct UserColumn {
    pub name: ColumnName,
    /// Whether all its values came as integers.
    pub whole: bool,
}

impl UserColumn {
    pub fn field(&self) -> Field {
        Field::new(self.name.as_str(), if self.whole { DataType::Int64 } else { DataType::Float64 }, true)
    }

    pub fn array(&self, values: &[Real]) -> ArrayRef {
        if self.whole {
            Arc::new(values.iter().map(|value| value.whole()).collect::<Int64Array>())
        } else {
            Arc::new(values.iter().map(|value| value.known()).collect::<Float64Array>())
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnalysisColumn {
    /// The engine's move in the row's position, in UCI.
    BestMove,
    /// The engine's move in place of the one that led to the row, in SAN, unless the two are the same.
    BetterMove,
    Engine,
    Nodes,
}

impl Keyword for AnalysisColumn {
    const ALL: &[(AnalysisColumn, &str)] = &[
        (AnalysisColumn::BestMove, "best_move"),
        (AnalysisColumn::BetterMove, "better_move"),
        (AnalysisColumn::Engine, "engine"),
        (AnalysisColumn::Nodes, "engine_nodes"),
    ];
}

impl AnalysisColumn {
    pub fn all() -> impl Iterator<Item = AnalysisColumn> {
        AnalysisColumn::ALL.iter().map(|&(column, _)| column)
    }

    pub fn field(self) -> Field {
        let data_type = if self == AnalysisColumn::Nodes { DataType::Int64 } else { DataType::Utf8 };
        Field::new(self.name(), data_type, true)
    }
}

pub struct AnalysisColumnBuilder {
    column: AnalysisColumn,
    /// Only one of `texts` and `numbers` is used, by the column's type.
    texts: StringBuilder,
    numbers: Int64Builder,
}

impl AnalysisColumnBuilder {
    pub fn new(column: AnalysisColumn) -> AnalysisColumnBuilder {
        AnalysisColumnBuilder { column, texts: StringBuilder::new(), numbers: Int64Builder::new() }
    }

    /// Appends a row for each of these plies of one line.
    pub fn append(&mut self, moves: &GameMoves<'_>, plies: impl Iterator<Item = usize>) {
        let best = |ply| Some(moves.best_move_at(ply)?.parts()?.uci(moves.castling_mode));
        match self.column {
            AnalysisColumn::BestMove => self.texts.extend(plies.map(best)),
            AnalysisColumn::BetterMove => self.texts.extend(plies.map(|ply| moves.better_san_to(ply))),
            AnalysisColumn::Engine => {
                self.texts.extend(plies.map(|ply| Some(&moves.analysis_at(ply)?.engine)))
            }
            AnalysisColumn::Nodes => {
                self.numbers.extend(plies.map(|ply| Some(moves.analysis_at(ply)?.nodes as i64)))
            }
        }
    }

    pub fn finish(mut self) -> ArrayRef {
        if self.column == AnalysisColumn::Nodes {
            Arc::new(self.numbers.finish())
        } else {
            Arc::new(self.texts.finish())
        }
    }
}
