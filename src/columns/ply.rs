//! The stored columns of `plies`.
//!
//! Each value is first a 64-bit *key*. Arrow arrays and Parquet pages are both made from the keys.

use std::sync::{Arc, LazyLock};

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, StringBuilder, UInt64Array};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use foldhash::HashMap;
use shakmaty::{Bitboard, Color, Piece, Square};

use crate::chess::{Clock, Eval, GameId, Keyword, MoveWord, PIECES, Phase, Ply, Score, State};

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
        score.plies().enumerate().map(move |(ply, position)| PlyRow {
            position,
            game,
            ply,
            clock: score.clock_at(ply),
            eval: score.eval_at(ply),
        })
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
    #[cfg(feature = "sql")]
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
            PlyColumn::EvalCentipawns => each!(row => signed(row.eval.centipawns_column())),
            PlyColumn::EvalMate => each!(row => signed(row.eval.mate())),
        }
    }

    /// The values of a text column that has a fixed list of them. Otherwise none.
    pub fn categories(self) -> Vec<&'static str> {
        match self {
            PlyColumn::SideToMove => Color::names().collect(),
            PlyColumn::Phase => Phase::names().collect(),
            _ => Vec::new(),
        }
    }

    /// The value of a key in a text column.
    pub fn text(self, key: u64) -> String {
        let text = match self {
            PlyColumn::SideToMove => Color::from_index(key as usize).map(|color| color.name().to_owned()),
            PlyColumn::Castling => Some(State::castling_text(Bitboard(key))),
            PlyColumn::EnPassant => Square::try_from(key).ok().map(|square| square.to_string()),
            PlyColumn::Move => MoveWord(key as u16).parts().map(|parts| parts.to_string()),
            PlyColumn::Phase => Phase::from_index(key as usize).map(|phase| phase.name().to_owned()),
            PlyColumn::GameId
            | PlyColumn::Ply
            | PlyColumn::Pieces(_)
            | PlyColumn::HalfmoveClock
            | PlyColumn::MoveNumber
            | PlyColumn::Clock
            | PlyColumn::EvalCentipawns
            | PlyColumn::EvalMate => None,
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
                for key in known {
                    builder.append_option(key.map(|key| texts.entry(key).or_insert_with(|| self.text(key))));
                }
                Arc::new(builder.finish())
            }
        }
    }
}
