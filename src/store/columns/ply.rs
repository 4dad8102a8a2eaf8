//! This module defines the columns of `plies` that a corpus stores, and computes their values from a game's moves.
//!
//! Each value is first computed as a 64-bit *key*: the bits of a number, or a code for a text. Arrow arrays and Parquet
//! pages are both made from the keys, so they cannot disagree.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int32Array, Int64Array, UInt64Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use plyscan_engine::chess::{Game, GameId, GameMoves, Keyword, MoveWord, PIECES, Phase, Planes, State};
use shakmaty::{Bitboard, Color, Piece, Square};

use super::Texts;

/// A non-empty run of consecutive rows of `plies`, all of one game. Only the data that a column asks for is computed.
pub struct PlyRows<'a> {
    pub game: GameId,
    pub moves: GameMoves<'a>,
    pub plies: Range<usize>,
    /// The cached result of [`PlyRows::boards`]. It is empty until that is first called.
    boards: &'a mut Vec<Planes>,
}

impl<'a> PlyRows<'a> {
    /// Creates the rows. The last argument is a scratch buffer, which the caller can reuse for the next game.
    pub fn new(
        game: GameId,
        moves: GameMoves<'a>,
        plies: Range<usize>,
        buffer: &'a mut Vec<Planes>,
    ) -> PlyRows<'a> {
        buffer.clear();
        PlyRows { game, moves, plies, boards: buffer }
    }

    /// Returns the board before the first row's move, followed by the board of each row.
    #[inline(always)]
    pub fn boards(&mut self) -> &[Planes] {
        if self.boards.is_empty() {
            let mut planes = self.moves.planes_at(self.plies.start.saturating_sub(1));
            self.boards.resize(self.plies.len() + 1, planes);
            // No move leads to ply 0.
            let unmoved = if self.plies.start == 0 { 2 } else { 1 };
            let words = &self.moves.words[self.plies.start.saturating_sub(1)..self.plies.end - 1];
            // The loop of `extend` may not be inlined, and would then keep the board in memory.
            for (board, word) in self.boards[unmoved..].iter_mut().zip(words) {
                planes ^= *word.delta();
                *board = planes;
            }
        }
        self.boards
    }

    #[inline(always)]
    fn castling_keys(&self, keys: &mut Vec<u64>) {
        let (mut castling, end) = (self.moves.start.castling, keys.len() + self.plies.len());
        for ply in 0..self.plies.end {
            if castling.is_empty() {
                break;
            }
            castling &= !self.moves.move_to(ply).lost_castling_rights();
            if ply >= self.plies.start {
                keys.push(castling.0);
            }
        }
        keys.resize(end, Bitboard::EMPTY.0);
    }

    /// Appends the en passant square of each row. It builds only the boards after a pawn's double step, nearly all of
    /// which come early in a game.
    #[inline(always)]
    fn en_passant_keys(&self, keys: &mut Vec<u64>) {
        let (moves, first_key) = (self.moves, keys.len());
        keys.resize(first_key + self.plies.len(), NULL);
        let (mut planes, mut played) = (moves.start.planes, 0);
        for (key, ply) in keys[first_key..].iter_mut().zip(self.plies.clone()) {
            let state = if ply == 0 {
                *moves.start
            } else if moves.words[ply - 1].is_double_step() {
                planes ^= MoveWord::total_delta(&moves.words[played..ply - 1]);
                played = ply - 1;
                State { planes, ..State::INITIAL }.after(moves.words[played])
            } else {
                continue;
            };
            *key = PlyColumn::square_key(state.en_passant());
        }
    }

    #[inline(always)]
    fn halfmove_keys(&self, keys: &mut Vec<u64>) {
        let earlier = &self.moves.words[..self.plies.start];
        let mut clock = match earlier.iter().rev().position(|word| word.resets_clock()) {
            Some(since) => since as u64,
            None => u64::from(self.moves.start.halfmove_clock) + earlier.len() as u64,
        };
        keys.push(clock);
        keys.extend(self.moves.words[self.plies.start..self.plies.end - 1].iter().map(|word| {
            clock = (clock + 1) * u64::from(!word.resets_clock());
            clock
        }));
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

/// The key that stands for NULL in a nullable column.
const NULL: u64 = 1 << 63;

impl PlyColumn {
    pub fn all() -> impl Iterator<Item = PlyColumn> {
        PlyColumn::ALL.iter().map(|&(column, _)| column)
    }

    pub fn stored_schema() -> SchemaRef {
        Arc::new(Schema::new(PlyColumn::all().map(PlyColumn::field).collect::<Vec<_>>()))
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

    /// Returns whether the SQL value `board` is made from this column.
    pub fn is_part_of_board(self) -> bool {
        use PlyColumn::*;
        !matches!(self, GameId | Ply | Clock | EvalCentipawns | EvalMate)
    }

    /// Returns whether a row's value is worked out from all the moves before it.
    #[inline]
    pub fn needs_replay(self) -> bool {
        matches!(
            self,
            PlyColumn::Pieces(_) | PlyColumn::Castling | PlyColumn::EnPassant | PlyColumn::HalfmoveClock
        )
    }

    /// Returns the key of a value of the column `en_passant`.
    #[inline]
    pub fn square_key(square: Option<Square>) -> u64 {
        square.map_or(NULL, |square| square as u64)
    }

    /// Appends the keys of `rows`: the bits of a number, or what [`PlyColumn::text`] spells out.
    #[inline(always)]
    pub fn keys(self, rows: &mut PlyRows<'_>, keys: &mut Vec<u64>) {
        let (moves, plies) = (rows.moves, rows.plies.clone());
        let signed = |value: Option<i32>| value.map_or(NULL, |value| i64::from(value) as u64);
        match self {
            PlyColumn::GameId => keys.resize(keys.len() + plies.len(), rows.game.0),
            PlyColumn::Ply => keys.extend(plies.map(|ply| ply as u64 + u64::from(moves.earlier_plies))),
            PlyColumn::Pieces(piece) => {
                keys.extend(rows.boards()[1..].iter().map(|board| board.pieces(piece).0))
            }
            PlyColumn::SideToMove => keys.extend(plies.map(|ply| u64::from(moves.turn_at(ply).is_black()))),
            PlyColumn::Castling => rows.castling_keys(keys),
            PlyColumn::EnPassant => rows.en_passant_keys(keys),
            PlyColumn::HalfmoveClock => rows.halfmove_keys(keys),
            PlyColumn::MoveNumber => keys.extend(plies.map(|ply| u64::from(moves.move_number_at(ply)))),
            PlyColumn::Move => {
                keys.extend(plies.map(|ply| if ply == 0 { NULL } else { moves.move_to(ply).0.into() }))
            }
            PlyColumn::Phase => keys.extend(plies.map(|ply| moves.phases.at(ply) as u64)),
            PlyColumn::Clock => {
                keys.extend(plies.map(|ply| moves.clock_at(ply).seconds().map_or(NULL, f64::to_bits)))
            }
            PlyColumn::EvalCentipawns => {
                keys.extend(plies.map(|ply| signed(moves.eval_at(ply).centipawns_column())))
            }
            PlyColumn::EvalMate => keys.extend(plies.map(|ply| signed(moves.eval_at(ply).mate()))),
        }
    }

    /// Returns the possible values of a text column that has a fixed list of them. The list is empty for other columns.
    pub fn categories(self) -> Vec<&'static str> {
        match self {
            PlyColumn::SideToMove => Color::names().collect(),
            PlyColumn::Phase => Phase::names().collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the text that a key stands for in a text column.
    pub fn text(self, key: u64) -> String {
        let text = match self {
            PlyColumn::SideToMove => Color::from_index(key as usize).map(|color| color.name().to_owned()),
            PlyColumn::Castling => Some(State::castling_text(Bitboard(key))),
            PlyColumn::EnPassant => Square::try_from(key).ok().map(|square| square.to_string()),
            PlyColumn::Move => MoveWord(key as u16).text(),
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

    /// Builds the column for all plies of these games.
    pub fn array_of_games(self, ids: &[GameId], games: &[Game]) -> ArrayRef {
        let (mut keys, mut buffer) = (Vec::new(), Vec::new());
        for (&id, game) in ids.iter().zip(games) {
            let moves = game.moves();
            self.keys(&mut PlyRows::new(id, moves, 0..moves.positions(), &mut buffer), &mut keys);
        }
        self.array(keys, &mut Texts::default())
    }

    /// Builds the column from its keys. `texts` caches the text of each key, and must serve only this column.
    pub fn array(self, keys: Vec<u64>, texts: &mut Texts) -> ArrayRef {
        let nulls =
            self.is_nullable().then(|| BooleanBuffer::collect_bool(keys.len(), |row| keys[row] != NULL));
        let nulls = nulls.map(NullBuffer::new).filter(|nulls| nulls.null_count() > 0);
        match self.data_type() {
            DataType::UInt64 => Arc::new(UInt64Array::from(keys)),
            DataType::Int64 => Arc::new(Int64Array::from(bytemuck::cast_vec::<u64, i64>(keys))),
            DataType::Int32 => Arc::new(Int32Array::new(keys.iter().map(|&key| key as i32).collect(), nulls)),
            DataType::Float64 => {
                Arc::new(Float64Array::new(bytemuck::cast_vec::<u64, f64>(keys).into(), nulls))
            }
            _ => texts
                .array(keys.into_iter().map(|key| (!self.is_null(key)).then_some(key)), |key| self.text(key)),
        }
    }
}
