//! This module builds the columns from which Python makes the arrays for training a model. They belong to `moves`, but SQL
//! does not show them.
//!
//! Each plane of 8 by 8 is a little-endian bitboard, seen from the mover's side. `docs/training.md` lists the planes.

use std::sync::Arc;

use arrow::array::{ArrayRef, FixedSizeBinaryArray, Int32Builder};
use arrow::datatypes::{DataType, Field};
use plyscan_engine::chess::{GameMoves, POLICY_PLANES, State};
use shakmaty::{Bitboard, Role};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrainingColumn {
    /// The pieces in each of the last `history` positions, the rooks that may castle, the en passant square, and whether
    /// Black is to move.
    Planes { history: u8 },
    /// The half-move clock and the move number, each capped to one byte.
    Counters,
    /// The policy index of the move, which is NULL for a null move.
    MoveIndex,
    /// A bit for each policy index, which is set if that move is legal.
    LegalMask,
}

impl TrainingColumn {
    pub fn name(self) -> &'static str {
        match self {
            TrainingColumn::Planes { .. } => "plyscan_planes",
            TrainingColumn::Counters => "plyscan_counters",
            TrainingColumn::MoveIndex => "plyscan_move_index",
            TrainingColumn::LegalMask => "plyscan_legal_mask",
        }
    }

    /// Returns the number of bytes of a value, or `None` for the column of integers.
    fn width(self) -> Option<i32> {
        match self {
            TrainingColumn::Planes { history } => Some(8 * (12 * i32::from(history) + 3)),
            TrainingColumn::Counters => Some(2),
            TrainingColumn::MoveIndex => None,
            TrainingColumn::LegalMask => Some(8 * POLICY_PLANES as i32),
        }
    }

    pub fn field(self) -> Field {
        Field::new(self.name(), self.width().map_or(DataType::Int32, DataType::FixedSizeBinary), true)
    }
}

pub struct TrainingColumnBuilder {
    column: TrainingColumn,
    /// Only one of `bytes` and `indices` is used, by the column's type.
    bytes: Vec<u8>,
    indices: Int32Builder,
}

impl TrainingColumnBuilder {
    pub fn new(column: TrainingColumn, rows: usize) -> TrainingColumnBuilder {
        let bytes = Vec::with_capacity(rows * column.width().unwrap_or(0) as usize);
        TrainingColumnBuilder { column, bytes, indices: Int32Builder::new() }
    }

    /// Appends a row for the move that is played at each of these plies, which are in ascending order.
    pub fn append(&mut self, moves: &GameMoves<'_>, plies: impl Iterator<Item = usize> + Clone) {
        for (ply, state) in plies.clone().zip(moves.states_at(plies)) {
            match self.column {
                TrainingColumn::Planes { history } => self.push_planes(moves, ply, &state, history.into()),
                TrainingColumn::Counters => {
                    self.bytes
                        .extend([state.halfmove_clock, state.move_number].map(|count| count.min(255) as u8));
                }
                TrainingColumn::MoveIndex => {
                    self.indices
                        .append_option(moves.words[ply].parts().map(|parts| parts.policy_index() as i32));
                }
                TrainingColumn::LegalMask => {
                    let mut mask = [0; 8 * POLICY_PLANES];
                    state.for_each_legal_move(|legal| {
                        let index = legal.policy_index();
                        mask[index / 8] |= 1 << (index % 8);
                    });
                    self.bytes.extend(mask);
                }
            }
        }
    }

    fn push_planes(&mut self, moves: &GameMoves<'_>, ply: usize, state: &State, history: usize) {
        let mut push = |squares: Bitboard| {
            self.bytes.extend(state.turn.fold_wb(squares, squares.flip_vertical()).0.to_le_bytes());
        };
        let mut board = state.planes;
        for plies_back in 0..history {
            for color in [state.turn, !state.turn] {
                for role in Role::ALL {
                    push(if plies_back <= ply { board.pieces(role.of(color)) } else { Bitboard::EMPTY });
                }
            }
            if plies_back < ply {
                board ^= *moves.words[ply - plies_back - 1].delta();
            }
        }
        push(state.castling);
        push(state.en_passant().map_or(Bitboard::EMPTY, Bitboard::from));
        push(state.turn.fold_wb(Bitboard::EMPTY, Bitboard::FULL));
    }

    pub fn finish(mut self) -> Result<ArrayRef> {
        Ok(match self.column.width() {
            Some(width) => Arc::new(FixedSizeBinaryArray::try_new(width, self.bytes.into(), None)?),
            None => Arc::new(self.indices.finish()),
        })
    }
}
