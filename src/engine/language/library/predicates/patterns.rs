//! This module lists the built-ins that match a board against a pattern: a whole position, some pieces, or a pawn
//! structure. One of them measures the distance from a board.
//!
//! A pattern is given as a FEN, or as the moves that lead to it from the initial position.

use shakmaty::{Board, Color, Role};

use crate::chess::{DistanceTarget, Planes, State};
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{BoardTest, Completeness, Expr, Fact, Quantity, board_text};

pub const ALL: &[Builtin] = &[
    primitive("subfen(fen: text)", Type::POSITION, |call| {
        Ok(Expr::Board(BoardTest::Pattern(board(&call[0])?, Completeness::Partial)).into())
    })
    .meaning("At least these pieces stand there")
    .computed_as("(board ^ pattern) & squares = 0")
    .example("subfen(\"8/8/p7/8/8/1B3N2/8/8\")"),
    primitive("position(fen: text)", Type::POSITION, position)
        .meaning("Exactly this board, and this side to move if one is given")
        .computed_as("board ^ pattern = 0")
        .example("position(\"rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w\")")
        .note("Later fields of the FEN are ignored. Here and in the other patterns, moves may stand for it: `position(\"1.e4 c5\")`."),
    primitive("exact_position(fen: text)", Type::POSITION, exact_position)
        .meaning("Exactly this board, side to move, and rights to castle and to take en passant")
        .computed_as("position(fen) and rights(its next two fields)")
        .example("exact_position(\"rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -\")")
        .note("An en passant square counts only if the capture is legal. The FEN's counters are ignored."),
    primitive("pawn_structure(fen: text)", Type::POSITION, pawn_structure)
        .meaning("Exactly the pawns of this board")
        .computed_as("pawns ^ pattern = 0")
        .example("pawn_structure(\"8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8\")"),
    primitive("distance(fen: text, colours: text = same)", Type::Number(Dependence::POSITION), distance)
        .meaning("How far the board is from this one: 0 if it is the same, and 1 more for a piece on another square")
        .computed_as("a weighted count of the pieces that have moved or are absent")
        .note("A pawn on another square adds 3, and a king 2. An absent pawn or minor piece adds 4, a rook 6 and a queen 10. With `either`, the board with its colours reversed counts if that is nearer."),
    defined("on(letters: text, squares)")
        .meaning("One of these pieces stands on one of the squares; `.` is an empty square")
        .body("any(pieces(letters) & squares)")
        .example("on(\"N\", \"d6 e6\")"),
];

fn board(fen: &Argument) -> Parsed<Planes> {
    board_text::read_board(fen.text()?).map_err(|error| fen.is_not(&error.expected))
}

fn after_moves(argument: &Argument) -> Parsed<Option<State>> {
    board_text::after_moves(argument.text()?).map_err(|error| argument.is_not(&error.expected))
}

fn distance(call: &Call<'_>) -> Parsed<Value> {
    let either_colour = match &*call[1].text()?.to_ascii_lowercase() {
        "same" => false,
        "either" => true,
        _ => return Err(call[1].is_not("`same` or `either`")),
    };
    Ok(Quantity::Distance(DistanceTarget { board: board(&call[0])?, either_colour }).into())
}

fn position(call: &Call<'_>) -> Parsed<Value> {
    if let Some(state) = after_moves(&call[0])? {
        return Ok(Expr::position(&state).into());
    }
    let pattern = Expr::Board(BoardTest::Pattern(board(&call[0])?, Completeness::Whole));
    let Some(turn) = call[0].text()?.split_whitespace().nth(1) else { return Ok(pattern.into()) };
    let Some(color) = turn.parse().ok().and_then(Color::from_char) else {
        return Err(call[0].malformed(format!("the side to move in a FEN is w or b, not {turn:?}")));
    };
    Ok(Expr::and([pattern, Expr::Fact(Fact::ToMove(color))]).into())
}

fn exact_position(call: &Call<'_>) -> Parsed<Value> {
    let fields: Vec<&str> = call[0].text()?.split_whitespace().take(4).collect();
    let state = match after_moves(&call[0])? {
        Some(state) => state,
        None if fields.len() < 4 => return Err(call[0].is_not("a FEN with a board, a side, castling rights and an en passant square; position() needs only the board")),
        None => State::from_fen(&fields.join(" ")).map_err(|error| call[0].malformed(error))?,
    };
    Ok(Expr::exact_position(&state).into())
}

fn pawn_structure(call: &Call<'_>) -> Parsed<Value> {
    let pawns: Board =
        board(&call[0])?.to_board().into_iter().filter(|(_, piece)| piece.role == Role::Pawn).collect();
    Ok(Expr::Board(BoardTest::Pattern(Planes::from_board(&pawns), Completeness::AllPawns)).into())
}
