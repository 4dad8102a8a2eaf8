//! This module rebuilds positions from the columns of `plies`.
//!
//! Other tools may have rewritten an exported table, so the reader accepts other integer and string types, and supplies
//! defaults for missing columns.

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Int64Type, UInt64Type};
use plyscan_engine::chess::{Keyword, MoveWord, Phase, Planes, Ply, State};
use shakmaty::{Bitboard, Color};

use super::{ColumnError, PlyColumn};
use crate::Result;

/// Returns the positions of a batch that has the twelve bitboard columns, and optionally the other columns of a board.
/// By default a position has White to move unless Black is in check, no castling or en passant rights, no last move,
/// and the phase that it would have as the start of a game.
pub fn read_positions(batch: &RecordBatch) -> Result<Vec<Ply>> {
    let bare = State { planes: Planes::EMPTY, castling: Bitboard::EMPTY, ..State::INITIAL };
    let mut plies =
        vec![Ply { state: bare, last_move: MoveWord::NONE, phase: Phase::Opening }; batch.num_rows()];
    for column in PlyColumn::all() {
        match batch.column_by_name(column.name()) {
            Some(array) => read_column(column, array, &mut plies)?,
            None if column == PlyColumn::Phase => {
                for ply in &mut plies {
                    ply.phase = Ply::alone(ply.state).phase;
                }
            }
            None if column == PlyColumn::SideToMove => {
                for ply in &mut plies {
                    ply.state.turn = Color::from_black(ply.state.planes.in_check(Color::Black));
                }
            }
            None => {}
        }
    }
    Ok(plies)
}

fn read_column(column: PlyColumn, array: &ArrayRef, plies: &mut [Ply]) -> Result<()> {
    let mut texts = |read: fn(&str, &mut Ply) -> Option<()>| read_texts(column, array, plies, read);
    match column {
        PlyColumn::SideToMove => texts(|text, ply| {
            ply.state.turn = Color::from_name(text)?;
            Some(())
        }),
        PlyColumn::Castling => texts(|text, ply| {
            ply.state.castling = State::castling_from_text(text)?;
            Some(())
        }),
        PlyColumn::EnPassant => texts(|text, ply| {
            ply.state.passed = Some(text.parse().ok()?);
            Some(())
        }),
        PlyColumn::Move => texts(|text, ply| {
            let mover = !ply.state.turn;
            ply.last_move = MoveWord::from_text(mover, text).or_else(|| MoveWord::from_text(!mover, text))?;
            Some(())
        }),
        PlyColumn::Phase => texts(|text, ply| {
            ply.phase = Phase::from_name(text)?;
            Some(())
        }),
        PlyColumn::Pieces(piece) => {
            for (ply, &squares) in plies.iter_mut().zip(bitboards(column, array)?) {
                ply.state.planes ^= Planes::only(piece, squares);
            }
            Ok(())
        }
        PlyColumn::HalfmoveClock => read_counters(array, plies, |state| &mut state.halfmove_clock),
        PlyColumn::MoveNumber => read_counters(array, plies, |state| &mut state.move_number),
        PlyColumn::GameId
        | PlyColumn::Ply
        | PlyColumn::Clock
        | PlyColumn::EvalCentipawns
        | PlyColumn::EvalMate => Ok(()),
    }
}

fn bitboards(column: PlyColumn, array: &ArrayRef) -> Result<&[u64], ColumnError> {
    if array.null_count() > 0 {
        Err(ColumnError::Nulls(column.name()))
    } else if let Some(unsigned) = array.as_primitive_opt::<UInt64Type>() {
        Ok(unsigned.values())
    } else if let Some(signed) = array.as_primitive_opt::<Int64Type>() {
        // Tools without unsigned numbers keep the bits in signed ones.
        Ok(bytemuck::cast_slice(signed.values()))
    } else {
        Err(ColumnError::NotBitboards { column: column.name(), found: array.data_type().clone() })
    }
}

fn read_counters(array: &ArrayRef, plies: &mut [Ply], counter: fn(&mut State) -> &mut u32) -> Result<()> {
    for (ply, count) in plies.iter_mut().zip(cast(array, &DataType::Int64)?.as_primitive::<Int64Type>()) {
        if let Some(count) = count.and_then(|count| count.try_into().ok()) {
            *counter(&mut ply.state) = count;
        }
    }
    Ok(())
}

/// Applies each non-null text of a column to its position. `read` returns `None` for an invalid text, which is an
/// error.
fn read_texts(
    column: PlyColumn,
    array: &ArrayRef,
    plies: &mut [Ply],
    read: fn(&str, &mut Ply) -> Option<()>,
) -> Result<()> {
    for (ply, text) in plies.iter_mut().zip(cast(array, &DataType::Utf8View)?.as_string_view()) {
        if let Some(text) = text {
            read(text, ply)
                .ok_or_else(|| ColumnError::Meaningless { column: column.name(), text: text.to_owned() })?;
        }
    }
    Ok(())
}

fn cast(array: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
    Ok(cast_with_options(array, data_type, &CastOptions { safe: false, ..CastOptions::default() })?)
}
