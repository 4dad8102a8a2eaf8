//! This module converts between positions and the SQL value `board`, which packs a position into 48 bytes.
//!
//! The value also has the last move and the phase, so that a board alone can answer questions about them. Users export
//! it, so its layout must not change.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray, StringArray};
use arrow::buffer::{Buffer, NullBuffer};
use arrow::datatypes::DataType;
use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{Keyword, MoveWord, Phase, Planes, Ply, State};
use shakmaty::{Bitboard, CastlingMode, Color, Square};

use super::ColumnError;

pub const TYPE: DataType = DataType::FixedSizeBinary(size_of::<Packed>() as i32);

/// The side to move and the castling and en passant rights, which the repetition rule compares along with the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Rights {
    /// The files of the rooks that may castle: White's, then Black's.
    castling: [u8; 2],
    /// The square of a legal en passant capture, or 0.
    en_passant: u8,
    black_to_move: u8,
}

impl Rights {
    #[inline(always)]
    pub fn from_state(state: &State) -> Rights {
        Rights {
            castling: [state.castling.0 as u8, (state.castling.0 >> 56) as u8],
            en_passant: state.en_passant().map_or(0, |square| square as u8),
            black_to_move: state.turn.is_black().into(),
        }
    }

    /// Returns the position with these rights, and with the move counters of the start of a game.
    #[inline(always)]
    pub fn state(self, planes: Planes) -> State {
        let Rights { castling: [white, black], en_passant, black_to_move } = self;
        State {
            planes,
            turn: Color::from_black(black_to_move != 0),
            castling: Bitboard(u64::from(white) | u64::from(black) << 56),
            passed: if en_passant == 0 { None } else { Square::try_from(en_passant).ok() },
            ..State::INITIAL
        }
    }
}

/// The 48 bytes of a board. A corpus stores the starting positions of games in this layout too.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Packed {
    planes: [u64; 4],
    halfmove_clock: u32,
    move_number: u32,
    last_move: MoveWord,
    rights: Rights,
    phase: u8,
    /// This byte is 1 if the position is from a game of Chess960. In a column, it is 1 only where the castling rights
    /// could be taken for those of standard chess.
    pub is_chess960: u8,
}

impl Packed {
    #[inline(always)]
    pub fn new(ply: &Ply) -> Packed {
        Packed {
            planes: ply.state.planes.0,
            halfmove_clock: ply.state.halfmove_clock,
            move_number: ply.state.move_number,
            last_move: ply.last_move,
            rights: Rights::from_state(&ply.state),
            phase: ply.phase.index() as u8,
            is_chess960: 0,
        }
    }

    /// Decodes the position. Any bytes give some position, though not always a legal one.
    #[inline(always)]
    pub fn unpack(&self) -> Ply {
        let Packed { planes, halfmove_clock, move_number, last_move, rights, phase, .. } = *self;
        let state = State { halfmove_clock, move_number, ..rights.state(Planes(planes)) };
        Ply { state, last_move, phase: Phase::from_index(phase.into()).unwrap_or(Phase::Opening) }
    }
}

/// A builder of a `board` column.
pub struct Builder(Vec<Packed>);

impl Builder {
    pub fn with_capacity(rows: usize) -> Builder {
        Builder(Vec::with_capacity(rows))
    }

    /// Adds a position of a game with this kind of castling.
    #[inline(always)]
    pub fn push(&mut self, ply: &Ply, mode: CastlingMode) {
        let is_chess960 = mode.is_chess960() && ply.state.castling.any() && !ply.state.needs_chess960();
        self.0.push(Packed { is_chess960: is_chess960.into(), ..Packed::new(ply) });
    }

    /// Returns the FEN of each position in place of its board.
    pub fn finish_as_fens(self) -> ArrayRef {
        Arc::new(StringArray::from_iter_values(self.0.iter().map(|packed| packed.unpack().state.fen())))
    }

    pub fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef {
        let values = Buffer::from_vec(bytemuck::cast_vec::<Packed, u64>(self.0));
        Arc::new(FixedSizeBinaryArray::new(size_of::<Packed>() as i32, values, nulls))
    }
}

pub fn array<'a>(plies: impl Iterator<Item = &'a Ply>, nulls: Option<NullBuffer>) -> ArrayRef {
    Builder(plies.map(Packed::new).collect()).finish(nulls)
}

pub fn optional_array(plies: &[Option<Ply>]) -> ArrayRef {
    let filler = Ply::alone(State::INITIAL);
    let nulls = plies.iter().map(Option::is_some).collect();
    array(plies.iter().map(|ply| ply.as_ref().unwrap_or(&filler)), Some(nulls))
}

/// Decodes every row of a `board` column. A null row gives an arbitrary position, so the caller must check for nulls.
pub fn read(array: &dyn Array) -> Result<impl ExactSizeIterator<Item = Ply>, ColumnError> {
    Ok(read_packed(array)?.map(
        #[inline(always)]
        |packed| packed.unpack(),
    ))
}

/// Does what [`read`] does, and leaves each row packed.
pub fn read_packed(array: &dyn Array) -> Result<impl ExactSizeIterator<Item = Packed>, ColumnError> {
    let boards = array.as_fixed_size_binary_opt().filter(|boards| *boards.data_type() == TYPE);
    let boards = boards.ok_or_else(|| ColumnError::NotBoards(array.data_type().clone()))?;
    let (rows, _) = boards.value_data().as_chunks::<{ size_of::<Packed>() }>();
    Ok(rows[..boards.len()].iter().map(
        #[inline(always)]
        |row| bytemuck::pod_read_unaligned::<Packed>(row),
    ))
}
