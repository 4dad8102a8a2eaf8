//! This module defines the columns of `moves` that describe the moment before the move.

use arrow::datatypes::{DataType, Field};
use plyscan_engine::chess::Keyword;

use super::{AnalysisColumn, PlyColumn, board};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BeforeColumn {
    MoveNumber,
    Board,
    Fen,
    Phase,
    /// The mover's clock after their previous move.
    Clock,
    BestMove,
}

impl Keyword for BeforeColumn {
    const ALL: &[(BeforeColumn, &str)] = &[
        (BeforeColumn::MoveNumber, "move_number"),
        (BeforeColumn::Board, "board"),
        (BeforeColumn::Fen, "fen"),
        (BeforeColumn::Phase, "phase"),
        (BeforeColumn::Clock, "clock_before"),
        (BeforeColumn::BestMove, "best_move"),
    ];
}

impl BeforeColumn {
    pub fn field(self) -> Field {
        match self {
            BeforeColumn::MoveNumber => PlyColumn::MoveNumber.field(),
            BeforeColumn::Board => Field::new(self.name(), board::TYPE, false),
            BeforeColumn::Fen => Field::new(self.name(), DataType::Utf8, false),
            BeforeColumn::Phase => PlyColumn::Phase.field(),
            BeforeColumn::Clock => PlyColumn::Clock.field().with_name(self.name()),
            BeforeColumn::BestMove => AnalysisColumn::BestMove.field(),
        }
    }
}
