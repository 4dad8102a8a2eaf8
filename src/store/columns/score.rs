//! This module converts between [`GameMoves`] and the SQL value `score`, which holds the moves of a game.
//!
//! The value is a struct of the game's id, its starting position, the plies at which its phases begin, and its 16-bit
//! move words. The start is NULL for the standard position, and the ply of a phase is NULL if the game never reaches
//! it.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int64Array, ListArray, StructArray, UInt16Array};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field, FieldRef, Fields, Int64Type, UInt16Type};
use plyscan_engine::chess::{GameId, GameMoves, Phases, Ply, State};

use super::{ColumnError, board};
use crate::Result;

fn word_field() -> FieldRef {
    Arc::new(Field::new_list_field(DataType::UInt16, true))
}

fn fields() -> Fields {
    let named = [
        ("game_id", DataType::Int64),
        ("start", board::TYPE),
        ("middlegame_ply", DataType::UInt16),
        ("endgame_ply", DataType::UInt16),
        ("moves", DataType::List(word_field())),
    ];
    named.into_iter().map(|(name, data_type)| Field::new(name, data_type, true)).collect()
}

pub fn data_type() -> DataType {
    DataType::Struct(fields())
}

pub fn is_score(data_type: &DataType) -> bool {
    data_type.equals_datatype(&self::data_type())
}

pub fn array(games: &[(GameId, GameMoves<'_>)]) -> Result<ArrayRef> {
    let all_moves = || games.iter().map(|(_, moves)| moves);
    let starts: Vec<_> =
        all_moves().map(|moves| (*moves.start != State::INITIAL).then(|| Ply::alone(*moves.start))).collect();
    let phase = |ply: fn(Phases) -> u16| -> ArrayRef {
        let plies = all_moves().map(|moves| Some(ply(moves.phases)).filter(|&ply| ply != Phases::NEVER));
        Arc::new(plies.collect::<UInt16Array>())
    };
    let mut words = Vec::with_capacity(all_moves().map(|moves| moves.words.len()).sum());
    for moves in all_moves() {
        words.extend_from_slice(bytemuck::cast_slice::<_, u16>(moves.words));
    }
    let offsets = OffsetBuffer::from_lengths(all_moves().map(|moves| moves.words.len()));
    let columns: Vec<ArrayRef> = vec![
        Arc::new(Int64Array::from_iter_values(games.iter().map(|(id, _)| id.0 as i64))),
        board::optional_array(&starts),
        phase(|phases| phases.middlegame),
        phase(|phases| phases.endgame),
        Arc::new(ListArray::try_new(word_field(), offsets, Arc::new(UInt16Array::from(words)), None)?),
    ];
    Ok(Arc::new(StructArray::try_new(fields(), columns, None)?))
}

/// A reader of the rows of a `score` column.
pub struct ScoreColumn<'a> {
    rows: &'a StructArray,
    /// The starting position of each row. The list is empty if all games start from the standard position.
    starts: Vec<State>,
}

impl<'a> ScoreColumn<'a> {
    pub fn read(array: &'a dyn Array) -> Result<ScoreColumn<'a>, ColumnError> {
        if !is_score(array.data_type()) {
            return Err(ColumnError::NotScores(array.data_type().clone()));
        }
        let rows = array.as_struct();
        let starts = rows.column(1);
        let any_unusual = starts.null_count() < starts.len();
        let starts =
            if any_unusual { board::read(starts)?.map(|ply| ply.state).collect() } else { Vec::new() };
        Ok(ScoreColumn { rows, starts })
    }

    /// Returns a row's game id and moves, or `None` if the row is NULL. The moves come without clocks, evaluations and
    /// annotations, which must be looked up by the id.
    pub fn get(&self, row: usize) -> Option<(GameId, GameMoves<'_>)> {
        let column = |index| self.rows.column(index);
        if self.rows.is_null(row) {
            return None;
        }
        let phase = |index| {
            if column(index).is_null(row) {
                Phases::NEVER
            } else {
                column(index).as_primitive::<UInt16Type>().value(row)
            }
        };
        let list = column(4).as_list::<i32>();
        let range = list.value_offsets()[row] as usize..list.value_offsets()[row + 1] as usize;
        let moves = GameMoves::bare(
            if column(1).is_null(row) { &State::INITIAL } else { &self.starts[row] },
            bytemuck::cast_slice(&list.values().as_primitive::<UInt16Type>().values()[range]),
            Phases { middlegame: phase(2), endgame: phase(3) },
        );
        Some((GameId(column(0).as_primitive::<Int64Type>().value(row) as u64), moves))
    }
}
