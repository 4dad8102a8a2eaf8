//! This module defines the SQL functions that make, print and classify boards, such as `fen` and `material_signature`,
//! and those on bitboards.
//!
//! A board is the SQL value of one position. These functions need no corpus, so they are the same in every session.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Float64Array, Int32Array, Int64Array, ListArray, ListBuilder,
    NullBufferBuilder, RecordBatch, StringArray, StringBuilder, UInt64Array,
};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field, Float64Type, UInt64Type};
use datafusion::common::exec_datafusion_err;
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use plyscan_engine::chess::{MoveText, PieceSet, Planes, Ply, State};
use plyscan_engine::cpu::VectorLevel;
use plyscan_store::analysis::themes::{Classifier, ENDINGS, STRUCTURES};
use plyscan_store::columns::{MoveTexts, Texts, board, import, score};
use shakmaty::{CastlingMode, Color, Piece, Square};
use twox_hash::XxHash3_128;

use super::argument_type::ArgumentType::{Bitboard, Board, Integer, Number, Score, Text};
use super::column_function::{Arguments, ColumnFunction};
use super::text_key::{material_keys, material_signatures};
use crate::Result;
use crate::errors::{SqlError, into_datafusion};

pub fn all() -> Vec<ColumnFunction> {
    use DataType::{Float64, Int32, Int64, UInt64, Utf8};
    vec![
        ColumnFunction::new("fen(board)", &[Board], Utf8, |args| {
            args.map_boards::<_, StringArray>(|ply| ply.state.fen())
        })
        .meaning("The FEN"),
        ColumnFunction::new("epd(board)", &[Board], Utf8, |args| {
            args.map_boards::<_, StringArray>(|ply| ply.state.epd())
        })
        .meaning(
            "The FEN without its counters: equal for positions that are the same by the rule of repetition",
        ),
        ColumnFunction::new("legal_moves(board)", &[Board], DataType::new_list(Utf8, true), legal_moves)
            .meaning("The legal moves, as a list in the notation of the column uci"),
        ColumnFunction::new("board_from_fen(fen)", &[Text], board::TYPE, board_from_fen)
            .meaning("The board of a legal FEN"),
        ColumnFunction::new("fen_at(score, ply)", &[Score, Integer], Utf8, fen_at)
            .meaning("The FEN at a ply; -1 is the last; NULL past the end"),
        ColumnFunction::new("material_signature(board)", &[Board], Utf8, |args| {
            Ok(material_signatures(&material_keys(args)?))
        })
        .meaning("The pieces, White's first: KRPvKR"),
        ColumnFunction::new("material_diff(board)", &[Board], Int32, |args| {
            args.map_boards::<_, Int32Array>(|ply| ply.state.planes.material_balance())
        })
        .meaning("White's material minus Black's, at 1, 3, 3, 5, 9"),
        ColumnFunction::new("structure_name(board)", &[Board], Utf8, |args| classes(args, &STRUCTURES))
            .meaning("The built-in pawn structure that either side has, or NULL"),
        ColumnFunction::new("ending_class(board)", &[Board], Utf8, |args| classes(args, &ENDINGS))
            .meaning("The built-in kind of ending, or NULL"),
        ColumnFunction::new("pawn_fen(board)", &[Board], Utf8, pawn_fens)
            .meaning("The pawns alone, as pawn_structure takes them"),
        ColumnFunction::new("position_hash(board)", &[Board], Int64, |args| {
            args.map_boards::<_, Int64Array>(|ply| position_hash(&ply.state))
        })
        .meaning("Equal for positions that are the same by the rule of repetition"),
        ColumnFunction::new("piece_at(board, square)", &[Board, Text], Utf8, piece_at)
            .meaning("The letter of the piece on a square, or NULL"),
        ColumnFunction::new("pieces(board, letters)", &[Board, Text], UInt64, pieces)
            .meaning("The bitboard of these pieces: pieces(board, 'NB')"),
        ColumnFunction::new("squares(bitboard)", &[Bitboard], DataType::new_list(Utf8, true), squares)
            .meaning("The names of its squares, as a list"),
        popcount(),
        ColumnFunction::new("win_chance(eval_cp[, eval_mate])", &[Number, Integer], Float64, win_chance)
            .meaning("White's winning chances from 0 to 1, on Lichess's curve"),
    ]
}

/// Returns the name of each board's class, or NULL for a board that is in none.
fn classes(args: &Arguments, classifier: &Classifier) -> Result<ArrayRef> {
    let names = classifier.names(&board::read(&args.columns[0])?.collect::<Vec<_>>());
    let names = names.into_iter().zip(args.boards(0)?).map(|(name, board)| board.and(name));
    Ok(Arc::new(names.collect::<StringArray>()))
}

fn board_from_fen(args: &Arguments) -> Result<ArrayRef> {
    let read = |fen: &str| Ok(Ply::alone(State::from_fen(fen)?));
    let plies = args.texts(0).map(|fen| fen.map(read).transpose()).collect::<Result<Vec<_>>>()?;
    Ok(board::optional_array(&plies))
}

fn legal_moves(args: &Arguments) -> Result<ArrayRef> {
    const USUAL_MOVES: usize = 32;
    let boards = &args.columns[0];
    let mut texts = MoveTexts::with_capacity(USUAL_MOVES * boards.len());
    let (mut lengths, mut known) = (Vec::with_capacity(boards.len()), NullBufferBuilder::new(boards.len()));
    for (row, packed) in board::read_packed(boards)?.enumerate() {
        let (state, mut len) = (packed.unpack().state, 0);
        let mode = CastlingMode::from_chess960(packed.is_chess960 != 0 || state.needs_chess960());
        let push = |legal| {
            texts.push(Some(MoveText::uci(legal, mode)));
            len += 1;
        };
        known.append(boards.is_valid(row) && state.for_each_legal_move(push).is_some());
        lengths.push(len);
    }
    let field = Arc::new(Field::new_list_field(DataType::Utf8, true));
    Ok(Arc::new(ListArray::try_new(
        field,
        OffsetBuffer::from_lengths(lengths),
        texts.finish()?,
        known.finish(),
    )?))
}

fn fen_at(args: &Arguments) -> Result<ArrayRef> {
    let scores = score::ScoreColumn::read(&args.columns[0])?;
    let fen = |(row, ply): (usize, Option<i64>)| {
        let (_, moves) = scores.get(row)?;
        Some(moves.state_at(moves.resolve(ply?)?)?.fen())
    };
    Ok(Arc::new((0..args.columns[0].len()).zip(args.integers(1, None)).map(fen).collect::<StringArray>()))
}

fn pawn_fens(args: &Arguments) -> Result<ArrayRef> {
    let pawns = |ply: Ply| Color::ALL.map(|color| ply.state.planes.pieces(color.pawn()).0);
    Ok(Texts::default().array(args.boards(0)?.map(|ply| ply.map(pawns)), |[white, black]| {
        let planes = Planes::only(Color::White.pawn(), white) ^ Planes::only(Color::Black.pawn(), black);
        planes.to_board().to_string()
    }))
}

pub const SAME_POSITION: &str = "plyscan_same_position";

/// Returns the function that tests whether two boards are the same position by the rule of repetition, and so have the
/// same `position_hash`.
pub fn same_position() -> ColumnFunction {
    ColumnFunction::new("plyscan_same_position(board, board)", &[Board, Board], DataType::Boolean, |args| {
        let same = |(one, other): (Option<Ply>, Option<Ply>)| Some(one?.state.repeats(&other?.state));
        Ok(Arc::new(args.boards(0)?.zip(args.boards(1)?).map(same).collect::<BooleanArray>()))
    })
}

/// Hashes a position without its move counters. Users store these hashes, so the bytes that are hashed must stay as
/// they are.
pub fn position_hash(state: &State) -> i64 {
    let [a, b, c, d] = state.planes.0;
    let rest = state.en_passant().map_or(0, |square| square as u64) << 1 | u64::from(state.turn.is_black());
    XxHash3_128::oneshot(bytemuck::cast_slice(&[a, b, c, d, state.castling.0, rest])) as i64
}

fn piece_at(args: &Arguments) -> Result<ArrayRef> {
    let square = |text: &str| {
        text.to_ascii_lowercase().parse::<Square>().map_err(|_| SqlError::NotASquare(text.to_owned()).into())
    };
    let letter = |(ply, square): (Ply, Square)| {
        ply.state.planes.piece_at(square).map(|piece| Piece::char(piece).to_string())
    };
    Ok(Arc::new(
        args.boards_with(square)?.into_iter().map(|row| row.and_then(letter)).collect::<StringArray>(),
    ))
}

fn pieces(args: &Arguments) -> Result<ArrayRef> {
    let rows = args.boards_with(|letters| Ok(PieceSet::from_letters(letters)?))?;
    let squares = |(ply, kinds): (Ply, PieceSet)| kinds.squares(&ply.state.planes).0;
    Ok(Arc::new(rows.into_iter().map(|row| row.map(squares)).collect::<UInt64Array>()))
}

pub fn popcount() -> ColumnFunction {
    ColumnFunction::new("popcount(bitboard)", &[Bitboard], DataType::Int32, count_squares)
        .meaning("The number of its squares")
}

fn count_squares(args: &Arguments) -> Result<ArrayRef> {
    let sets = args.columns[0].as_primitive::<UInt64Type>();
    let mut counts = vec![0; sets.len()];
    VectorLevel::best().run(
        #[inline(always)]
        || {
            for (count, set) in counts.iter_mut().zip(sets.values()) {
                *count = set.count_ones() as i32;
            }
        },
    );
    Ok(Arc::new(Int32Array::new(counts.into(), args.columns[0].logical_nulls())))
}

fn squares(args: &Arguments) -> Result<ArrayRef> {
    let mut lists = ListBuilder::new(StringBuilder::new());
    for set in args.columns[0].as_primitive::<UInt64Type>() {
        lists.append_option(
            set.map(|set| shakmaty::Bitboard(set).into_iter().map(|square| Some(square.to_string()))),
        );
    }
    Ok(Arc::new(lists.finish()))
}

fn win_chance(args: &Arguments) -> Result<ArrayRef> {
    let chance = |(centipawns, mate): (Option<f64>, Option<i64>)| match mate {
        Some(moves) if moves != 0 => Some(if moves > 0 { 1.0 } else { 0.0 }),
        _ => Some(plyscan_engine::chess::win_chance(centipawns?)),
    };
    let centipawns = args.columns[0].as_primitive::<Float64Type>();
    Ok(Arc::new(centipawns.iter().zip(args.integers(1, None)).map(chance).collect::<Float64Array>()))
}

/// Returns the function `board_from_columns('white_pawns', white_pawns, ...)`, by which `read_plies` makes its `board`.
pub fn board_from_columns() -> ScalarUDF {
    BoardFromColumns(Signature::variadic_any(Volatility::Immutable)).into()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct BoardFromColumns(Signature);

impl ScalarUDFImpl for BoardFromColumns {
    fn name(&self) -> &str {
        "board_from_columns"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(board::TYPE)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let column = |pair: &[ColumnarValue]| match pair {
            [ColumnarValue::Scalar(name), values] => {
                Ok((name.to_string(), values.to_array(call.number_rows)?))
            }
            _ => Err(exec_datafusion_err!("board_from_columns takes names and columns in turn")),
        };
        let batch =
            RecordBatch::try_from_iter(call.args.chunks(2).map(column).collect::<Result<Vec<_>, _>>()?)?;
        let plies = import::read_positions(&batch).map_err(into_datafusion)?;
        Ok(ColumnarValue::Array(board::array(plies.iter(), None)))
    }
}
