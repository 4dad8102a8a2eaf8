//! Pattern predicates.

use shakmaty::{Board, Color, Role};

use super::entry::{Builtin, defined, primitive};
use crate::chess::{Planes, State};
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{BoardTest, Completeness, Expr, Fact, Legal};

pub const ALL: &[Builtin] = &[
    primitive("subfen(fen: text)", Type::POSITION, |call| {
        Ok(Expr::Board(BoardTest::Pattern(Planes::of(&board(&call[0])?), Completeness::Partial)).into())
    })
    .meaning("At least these pieces stand there")
    .computed_as("(board ^ pattern) & squares = 0")
    .example("subfen(\"8/8/p7/8/8/1B3N2/8/8\")"),
    primitive("position(fen: text)", Type::POSITION, position)
        .meaning("Exactly this board, and this side to move if one is given")
        .computed_as("board ^ pattern = 0")
        .example("position(\"rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w\")")
        .note("Later fields of the FEN are ignored."),
    primitive("exact_position(fen: text)", Type::POSITION, exact_position)
        .meaning("Exactly this board, side to move, and rights to castle and to take en passant")
        .computed_as("position(fen) and rights(its next two fields)")
        .example("exact_position(\"rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -\")")
        .note("An en passant square counts only if the capture is legal. The FEN's counters are ignored."),
    primitive("pawn_structure(fen: text)", Type::POSITION, pawn_structure)
        .meaning("Exactly the pawns of this board")
        .computed_as("pawns ^ pattern = 0")
        .example("pawn_structure(\"8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8\")"),
    defined("on(letters: text, squares)")
        .meaning("One of these pieces stands on one of the squares; `.` is an empty square")
        .body("any(pieces(letters) & squares)")
        .example("on(\"N\", \"d6 e6\")"),
];

fn board(fen: &Argument) -> Parsed<Board> {
    let placement = fen.text()?.split_whitespace().next().unwrap_or("");
    placement
        .parse()
        .map_err(|_| fen.is_not("a FEN: it needs eight ranks of eight squares, such as 8/8/p7/8/8/1B3N2/8/8"))
}

fn position(call: &Call<'_>) -> Parsed<Value> {
    let pattern = Expr::Board(BoardTest::Pattern(Planes::of(&board(&call[0])?), Completeness::Whole));
    let Some(turn) = call[0].text()?.split_whitespace().nth(1) else { return Ok(pattern.into()) };
    let Some(color) = turn.parse().ok().and_then(Color::from_char) else {
        return Err(call[0].malformed(format!("the side to move in a FEN is w or b, not {turn:?}")));
    };
    Ok(Expr::and([pattern, Expr::Fact(Fact::ToMove(color))]).into())
}

fn exact_position(call: &Call<'_>) -> Parsed<Value> {
    let fields: Vec<&str> = call[0].text()?.split_whitespace().take(4).collect();
    if fields.len() < 4 {
        return Err(call[0].is_not("a FEN with a board, a side, castling rights and an en passant square; position() needs only the board"));
    }
    let state = State::from_fen(&fields.join(" ")).map_err(|error| call[0].malformed(error))?;
    let rights = Legal::Rights { castling: state.castling, en_passant: state.en_passant() };
    Ok(Expr::and([Expr::position(&state), Expr::Board(BoardTest::Legal(rights))]).into())
}

fn pawn_structure(call: &Call<'_>) -> Parsed<Value> {
    let pawns: Board = board(&call[0])?.into_iter().filter(|(_, piece)| piece.role == Role::Pawn).collect();
    Ok(Expr::Board(BoardTest::Pattern(Planes::of(&pawns), Completeness::AllPawns)).into())
}
