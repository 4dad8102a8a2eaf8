//! The stored columns of `plies`.
//!
//! Each value is first a 64-bit *key*. Arrow arrays and Parquet pages are both made from the keys.

use std::sync::{Arc, LazyLock};

use arrow::array::{
    Array, ArrayRef, AsArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringBuilder, UInt64Array,
};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field, Int64Type, Schema, SchemaRef, UInt64Type};
use foldhash::HashMap;
use shakmaty::{Bitboard, Color, Piece, Square};

use crate::chess::{Clock, Eval, GameId, Keyword, MoveWord, PIECES, Phase, Planes, Ply, Score, State};
use crate::{Error, Result};

/// One row of `plies`.
#[derive(Clone, Copy)]
pub struct PlyRow {
    pub position: Ply,
    pub game: GameId,
    pub ply: usize,
    pub clock: Clock,
    pub eval: Eval,
}

impl PlyRow {
    pub fn all(game: GameId, score: Score<'_>) -> impl Iterator<Item = PlyRow> {
        let row = move |(ply, position)| PlyRow {
            position,
            game,
            ply,
            clock: score.clock_at(ply),
            eval: score.eval_at(ply),
        };
        score.plies().enumerate().map(row)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlyColumn {
    GameId,
    Ply,
    Pieces(Piece),
    SideToMove,
    Castling,
    EnPassant,
    HalfmoveClock,
    MoveNumber,
    Move,
    Phase,
    Clock,
    EvalCentipawns,
    EvalMate,
}

impl Keyword for PlyColumn {
    const ALL: &[(PlyColumn, &str)] = &[
        (PlyColumn::GameId, "game_id"),
        (PlyColumn::Ply, "ply"),
        (PlyColumn::Pieces(PIECES[0]), "white_pawns"),
        (PlyColumn::Pieces(PIECES[1]), "white_knights"),
        (PlyColumn::Pieces(PIECES[2]), "white_bishops"),
        (PlyColumn::Pieces(PIECES[3]), "white_rooks"),
        (PlyColumn::Pieces(PIECES[4]), "white_queens"),
        (PlyColumn::Pieces(PIECES[5]), "white_king"),
        (PlyColumn::Pieces(PIECES[6]), "black_pawns"),
        (PlyColumn::Pieces(PIECES[7]), "black_knights"),
        (PlyColumn::Pieces(PIECES[8]), "black_bishops"),
        (PlyColumn::Pieces(PIECES[9]), "black_rooks"),
        (PlyColumn::Pieces(PIECES[10]), "black_queens"),
        (PlyColumn::Pieces(PIECES[11]), "black_king"),
        (PlyColumn::SideToMove, "side_to_move"),
        (PlyColumn::Castling, "castling"),
        (PlyColumn::EnPassant, "en_passant"),
        (PlyColumn::HalfmoveClock, "halfmove_clock"),
        (PlyColumn::MoveNumber, "move_number"),
        (PlyColumn::Move, "move"),
        (PlyColumn::Phase, "phase"),
        (PlyColumn::Clock, "clock"),
        (PlyColumn::EvalCentipawns, "eval_cp"),
        (PlyColumn::EvalMate, "eval_mate"),
    ];
}

/// The key of NULL in a column that can have it.
const NULL: u64 = 1 << 63;

impl PlyColumn {
    pub fn all() -> impl Iterator<Item = PlyColumn> {
        PlyColumn::ALL.iter().map(|&(column, _)| column)
    }

    pub fn stored_schema() -> SchemaRef {
        static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
            Arc::new(Schema::new(PlyColumn::all().map(PlyColumn::field).collect::<Vec<_>>()))
        });
        SCHEMA.clone()
    }

    pub fn field(self) -> Field {
        Field::new(self.name(), self.data_type(), self.is_nullable())
    }

    pub fn data_type(self) -> DataType {
        use PlyColumn::*;
        match self {
            GameId => DataType::Int64,
            Pieces(_) => DataType::UInt64,
            Ply | HalfmoveClock | MoveNumber | EvalCentipawns | EvalMate => DataType::Int32,
            SideToMove | Castling | EnPassant | Move | Phase => DataType::Utf8,
            Clock => DataType::Float64,
        }
    }

    #[inline]
    pub fn is_nullable(self) -> bool {
        use PlyColumn::*;
        matches!(self, EnPassant | Move | Clock | EvalCentipawns | EvalMate)
    }

    #[inline]
    pub fn is_null(self, key: u64) -> bool {
        key == NULL && self.is_nullable()
    }

    /// Whether `board` is made from it.
    pub fn is_part_of_board(self) -> bool {
        use PlyColumn::*;
        !matches!(self, GameId | Ply | Clock | EvalCentipawns | EvalMate)
    }

    /// Appends the keys of `rows`: the bits of a number, or what [`PlyColumn::text`] spells out.
    pub fn keys(self, rows: &[PlyRow], keys: &mut Vec<u64>) {
        macro_rules! each {
            ($row:ident => $key:expr) => {
                keys.extend(rows.iter().map(|$row| -> u64 { $key }))
            };
        }
        let signed = |value: Option<i32>| value.map_or(NULL, |value| i64::from(value) as u64);
        match self {
            PlyColumn::GameId => each!(row => row.game.0),
            PlyColumn::Ply => each!(row => row.ply as u64),
            PlyColumn::Pieces(piece) => each!(row => row.position.state.planes.pieces(piece).0),
            PlyColumn::SideToMove => each!(row => row.position.state.turn.is_black().into()),
            PlyColumn::Castling => each!(row => row.position.state.castling.0),
            PlyColumn::EnPassant => {
                each!(row => row.position.state.en_passant().map_or(NULL, |square| square as u64))
            }
            PlyColumn::HalfmoveClock => each!(row => row.position.state.halfmove_clock.into()),
            PlyColumn::MoveNumber => each!(row => row.position.state.move_number.into()),
            PlyColumn::Move => {
                each!(row => if row.ply == 0 { NULL } else { row.position.last_move.0.into() })
            }
            PlyColumn::Phase => each!(row => row.position.phase as u64),
            PlyColumn::Clock => each!(row => row.clock.seconds().map_or(NULL, f64::to_bits)),
            PlyColumn::EvalCentipawns => each!(row => signed(row.eval.centipawns())),
            PlyColumn::EvalMate => each!(row => signed(row.eval.mate())),
        }
    }

    /// The value of a key in a text column.
    pub fn text(self, key: u64) -> String {
        let text = match self {
            PlyColumn::SideToMove => Color::from_index(key as usize).map(|color| color.name().to_owned()),
            PlyColumn::Castling => Some(State::castling_text(Bitboard(key))),
            PlyColumn::EnPassant => Square::try_from(key).ok().map(|square| square.to_string()),
            PlyColumn::Move => MoveWord(key as u16).parts().map(|parts| parts.to_string()),
            _ => Phase::from_index(key as usize).map(|phase| phase.name().to_owned()),
        };
        text.unwrap_or_default()
    }

    pub fn array(self, rows: &[PlyRow]) -> ArrayRef {
        let mut keys = Vec::with_capacity(rows.len());
        self.keys(rows, &mut keys);
        let known = keys.iter().map(|&key| (!self.is_null(key)).then_some(key));
        match self.data_type() {
            DataType::UInt64 => Arc::new(UInt64Array::from(keys)),
            DataType::Int64 => Arc::new(Int64Array::from(bytemuck::cast_vec::<u64, i64>(keys))),
            DataType::Int32 if !self.is_nullable() => {
                Arc::new(Int32Array::from_iter_values(keys.iter().map(|&key| key as i32)))
            }
            DataType::Int32 => Arc::new(known.map(|key| Some(key? as i32)).collect::<Int32Array>()),
            DataType::Float64 => Arc::new(known.map(|key| key.map(f64::from_bits)).collect::<Float64Array>()),
            _ => {
                let (mut texts, mut builder) =
                    (HashMap::default(), StringBuilder::with_capacity(rows.len(), rows.len() * 8));
                known.for_each(|key| {
                    builder.append_option(key.map(|key| texts.entry(key).or_insert_with(|| self.text(key))))
                });
                Arc::new(builder.finish())
            }
        }
    }

    /// The positions of a batch that has the twelve bitboards, and any other columns of a board.
    /// Without them a position has White to move unless Black is in check, no rights,
    /// no last move and the phase of a start.
    pub fn read_positions(batch: &RecordBatch) -> Result<Vec<Ply>> {
        let bare = State { planes: Planes::EMPTY, castling: Bitboard::EMPTY, ..State::INITIAL };
        let mut plies =
            vec![Ply { state: bare, last_move: MoveWord::NONE, phase: Phase::Opening }; batch.num_rows()];
        for column in PlyColumn::all().filter(|column| column.is_part_of_board()) {
            match batch.column_by_name(column.name()) {
                Some(array) => column.read_into(array, &mut plies)?,
                None if column == PlyColumn::Phase => {
                    plies.iter_mut().for_each(|ply| ply.phase = Ply::alone(ply.state).phase)
                }
                None if column == PlyColumn::SideToMove => {
                    plies.iter_mut().for_each(|ply| {
                        ply.state.turn = Color::from_black(ply.state.planes.in_check(Color::Black))
                    });
                }
                None => {}
            }
        }
        Ok(plies)
    }

    fn read_into(self, array: &ArrayRef, plies: &mut [Ply]) -> Result<()> {
        let strictly = CastOptions { safe: false, ..CastOptions::default() };
        let cast = |data_type| cast_with_options(array, data_type, &strictly);
        match self {
            PlyColumn::Pieces(_) if array.null_count() > 0 => {
                return Err(Error::Invalid(format!("column {} has NULLs", self.name())));
            }
            PlyColumn::Pieces(piece) => {
                // Tools without unsigned numbers keep the bits in signed ones.
                let (signed, unsigned) =
                    (array.as_primitive_opt::<Int64Type>(), array.as_primitive_opt::<UInt64Type>());
                let bits = unsigned
                    .map(|sets| &sets.values()[..])
                    .or(signed.map(|sets| bytemuck::cast_slice(sets.values())));
                let wrong_type = || {
                    Error::Invalid(format!(
                        "column {} is {}, which cannot hold a bitboard",
                        self.name(),
                        array.data_type()
                    ))
                };
                plies
                    .iter_mut()
                    .zip(bits.ok_or_else(wrong_type)?)
                    .for_each(|(ply, &set)| ply.state.planes ^= Planes::only(piece, set));
            }
            PlyColumn::HalfmoveClock | PlyColumn::MoveNumber => {
                for (ply, count) in plies.iter_mut().zip(cast(&DataType::Int64)?.as_primitive::<Int64Type>())
                {
                    let counter = if self == PlyColumn::MoveNumber {
                        &mut ply.state.move_number
                    } else {
                        &mut ply.state.halfmove_clock
                    };
                    *counter = count.and_then(|count| count.try_into().ok()).unwrap_or(*counter);
                }
            }
            _ => {
                for (ply, text) in plies.iter_mut().zip(cast(&DataType::Utf8View)?.as_string_view()) {
                    let Some(text) = text else { continue };
                    self.read_text(text, ply).ok_or_else(|| {
                        Error::Invalid(format!("{text:?} has no meaning in column {}", self.name()))
                    })?;
                }
            }
        }
        Ok(())
    }

    fn read_text(self, text: &str, ply: &mut Ply) -> Option<()> {
        match self {
            PlyColumn::SideToMove => ply.state.turn = Color::from_name(text)?,
            PlyColumn::Castling => ply.state.castling = State::castling_from_text(text)?,
            PlyColumn::EnPassant => ply.state.passed = Some(text.parse().ok()?),
            PlyColumn::Move => {
                let mover = !ply.state.turn;
                ply.last_move =
                    MoveWord::from_text(mover, text).or_else(|| MoveWord::from_text(!mover, text))?;
            }
            _ => ply.phase = Phase::from_name(text)?,
        }
        Some(())
    }
}
