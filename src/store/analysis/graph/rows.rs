//! This module builds the Arrow columns of a graph table from rows of cells.
//!
//! [`RowBuilder`] lets each table be written one row at a time. [`PlyContext`] holds what is known about one ply, and
//! formats the keys of the nodes, so that all tables agree on them.

use std::fmt::{Display, Write};

use arrow::array::{ArrayBuilder, ArrayRef, BooleanBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow::datatypes::DataType;
use plyscan_engine::chess::{GameId, PieceIds, Transition};
use plyscan_engine::measures::power::ControlField;
use shakmaty::{CastlingMode, Square};

#[derive(Clone, Copy)]
pub enum CellType {
    Text,
    Integer,
    Number,
    Flag,
}

impl CellType {
    pub fn data_type(self) -> DataType {
        match self {
            CellType::Text => DataType::Utf8,
            CellType::Integer => DataType::Int64,
            CellType::Number => DataType::Float64,
            CellType::Flag => DataType::Boolean,
        }
    }
}

pub enum Cell<'a> {
    Text(&'a dyn Display),
    Integer(i64),
    Number(f64),
    Flag(bool),
    Null,
}

enum CellBuilder {
    Text(StringBuilder),
    Integer(Int64Builder),
    Number(Float64Builder),
    Flag(BooleanBuilder),
}

/// Collects rows in one Arrow builder for each column.
pub struct RowBuilder(Vec<CellBuilder>);

impl RowBuilder {
    pub fn new(columns: impl Iterator<Item = CellType>) -> RowBuilder {
        let builder = |column| match column {
            CellType::Text => CellBuilder::Text(StringBuilder::new()),
            CellType::Integer => CellBuilder::Integer(Int64Builder::new()),
            CellType::Number => CellBuilder::Number(Float64Builder::new()),
            CellType::Flag => CellBuilder::Flag(BooleanBuilder::new()),
        };
        RowBuilder(columns.map(builder).collect())
    }

    /// Appends a row, which must have one cell for each column. It panics if a cell is neither null nor of its column's
    /// type.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        for (builder, cell) in self.0.iter_mut().zip(cells) {
            match (builder, cell) {
                (CellBuilder::Text(texts), Cell::Text(text)) => {
                    let _ = write!(texts, "{text}");
                    texts.append_value("");
                }
                (CellBuilder::Integer(integers), Cell::Integer(integer)) => integers.append_value(integer),
                (CellBuilder::Number(numbers), Cell::Number(number)) => numbers.append_value(number),
                (CellBuilder::Flag(flags), Cell::Flag(flag)) => flags.append_value(flag),
                (CellBuilder::Text(texts), Cell::Null) => texts.append_null(),
                (CellBuilder::Integer(integers), Cell::Null) => integers.append_null(),
                (CellBuilder::Number(numbers), Cell::Null) => numbers.append_null(),
                (CellBuilder::Flag(flags), Cell::Null) => flags.append_null(),
                _ => unreachable!("a table writes the types that it declares"),
            }
        }
    }

    pub fn finish(self) -> Vec<ArrayRef> {
        let finish = |builder| match builder {
            CellBuilder::Text(mut texts) => ArrayBuilder::finish(&mut texts),
            CellBuilder::Integer(mut integers) => ArrayBuilder::finish(&mut integers),
            CellBuilder::Number(mut numbers) => ArrayBuilder::finish(&mut numbers),
            CellBuilder::Flag(mut flags) => ArrayBuilder::finish(&mut flags),
        };
        self.0.into_iter().map(finish).collect()
    }
}

/// One ply of one game, with the control of its squares and the identities of its pieces.
pub struct PlyContext<'a> {
    pub game: GameId,
    pub castling_mode: CastlingMode,
    pub transition: Transition,
    pub field: ControlField<'a>,
    pub piece_ids: &'a PieceIds,
}

impl PlyContext<'_> {
    /// Returns the key of this ply's `PlyState` node.
    pub fn key(&self) -> String {
        format!("{}:{}", self.game, self.transition.number)
    }

    /// Returns the key of the `Piece` node for the piece on a square.
    pub fn piece(&self, square: Square) -> String {
        format!("{}:{}", self.game, self.piece_ids.name_at(square))
    }

    /// Adds a relationship whose first properties are `game_id` and `at_ply`.
    pub fn relate<'c>(
        &self,
        rows: &mut RowBuilder,
        source: &'c dyn Display,
        target: &'c dyn Display,
        more: impl IntoIterator<Item = Cell<'c>>,
    ) {
        let first = [
            Cell::Text(source),
            Cell::Text(target),
            Cell::Integer(self.game.0 as i64),
            Cell::Integer(self.transition.number as i64),
        ];
        rows.push(first.into_iter().chain(more));
    }
}
