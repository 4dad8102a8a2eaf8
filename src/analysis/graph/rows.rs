//! Builds the rows of a relation.

use std::fmt::{Display, Write};

use arrow::array::{ArrayBuilder, ArrayRef, BooleanBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow::datatypes::DataType;
use shakmaty::Square;

use crate::chess::{GameId, MoveWord, Roster, State};
use crate::measures::power::Field;

#[derive(Clone, Copy)]
pub enum Column {
    Text,
    Integer,
    Number,
    Flag,
}

impl Column {
    pub fn data_type(self) -> DataType {
        [DataType::Utf8, DataType::Int64, DataType::Float64, DataType::Boolean][self as usize].clone()
    }
}

pub enum Cell<'a> {
    Text(&'a dyn Display),
    Integer(i64),
    Number(f64),
    Flag(bool),
    Null,
}

enum Builder {
    Text(StringBuilder),
    Integer(Int64Builder),
    Number(Float64Builder),
    Flag(BooleanBuilder),
}

pub struct Rows(Vec<Builder>);

impl Rows {
    pub fn new(columns: impl Iterator<Item = Column>) -> Rows {
        let builder = |column| match column {
            Column::Text => Builder::Text(StringBuilder::new()),
            Column::Integer => Builder::Integer(Int64Builder::new()),
            Column::Number => Builder::Number(Float64Builder::new()),
            Column::Flag => Builder::Flag(BooleanBuilder::new()),
        };
        Rows(columns.map(builder).collect())
    }

    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        for (builder, cell) in self.0.iter_mut().zip(cells) {
            match (builder, cell) {
                (Builder::Text(texts), Cell::Text(text)) => {
                    let _ = write!(texts, "{text}");
                    texts.append_value("");
                }
                (Builder::Integer(integers), Cell::Integer(integer)) => integers.append_value(integer),
                (Builder::Number(numbers), Cell::Number(number)) => numbers.append_value(number),
                (Builder::Flag(flags), Cell::Flag(flag)) => flags.append_value(flag),
                (Builder::Text(texts), _) => texts.append_null(),
                (Builder::Integer(integers), _) => integers.append_null(),
                (Builder::Number(numbers), _) => numbers.append_null(),
                (Builder::Flag(flags), _) => flags.append_null(),
            }
        }
    }

    pub fn finish(self) -> Vec<ArrayRef> {
        let finish = |builder| match builder {
            Builder::Text(mut texts) => ArrayBuilder::finish(&mut texts),
            Builder::Integer(mut integers) => ArrayBuilder::finish(&mut integers),
            Builder::Number(mut numbers) => ArrayBuilder::finish(&mut numbers),
            Builder::Flag(mut flags) => ArrayBuilder::finish(&mut flags),
        };
        self.0.into_iter().map(finish).collect()
    }
}

/// One ply of one game.
pub struct Moment<'a> {
    pub game: GameId,
    pub ply: usize,
    pub field: Field<'a>,
    pub roster: &'a Roster,
    pub last_move: MoveWord,
    pub before: Option<State>,
}

impl Moment<'_> {
    /// The key of the PlyState node.
    pub fn key(&self) -> String {
        format!("{}:{}", self.game, self.ply)
    }

    /// The key of the Piece node on a square.
    pub fn piece(&self, square: Square) -> String {
        format!("{}:{}", self.game, self.roster.name_at(square))
    }

    /// Adds a relationship whose first properties are `game_id` and `at_ply`.
    pub fn relate<'c>(
        &self,
        rows: &mut Rows,
        source: &'c dyn Display,
        target: &'c dyn Display,
        more: impl IntoIterator<Item = Cell<'c>>,
    ) {
        let first = [
            Cell::Text(source),
            Cell::Text(target),
            Cell::Integer(self.game.0 as i64),
            Cell::Integer(self.ply as i64),
        ];
        rows.push(first.into_iter().chain(more));
    }
}
