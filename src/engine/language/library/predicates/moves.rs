//! This module lists the built-ins that ask about the move that led to a position. At ply 0 there is no such move, so
//! they are false or empty.

use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::{Bitboard, Piece, Role};

use crate::chess::{MoveSquares, PieceSet};
use crate::language::argument::is_any;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::expr::Paths;
use crate::language::library::entry::{Builtin, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{BoardTest, Expr, MoveFilter, Set};

const BY_WORD: &str = "a bit set over move words";

pub const ALL: &[Builtin] = &[
    primitive("moved_from", Type::SET, |_| Ok(Set::Moved(MoveSquares::From).into()))
        .meaning("The square that the last move left. In castling, the king's"),
    primitive("moved_to", Type::SET, |_| Ok(Set::Moved(MoveSquares::To).into()))
        .meaning("The square on which it ended"),
    primitive("moved_through", Type::SET, |_| Ok(Set::Moved(MoveSquares::Through).into()))
        .meaning("The squares between those two"),
    primitive("moved_pieces", Type::SET, |_| Ok(Set::Moved(MoveSquares::Arrivals).into()))
        .meaning("`moved_to`, and after castling the rook's square too"),
    primitive("piece_origin", Type::Set(Dependence::TRACE), |_| Ok(Set::Origin.into()))
        .meaning("The square on which the piece that has just moved stood at ply 0"),
    primitive(
        "move_made(piece: text = any, from: squares = any, to: squares = any)",
        Type::POSITION,
        move_made,
    )
    .meaning(
        "The piece, a type or a letter such as `\"N\"` or `\"n\"`, has moved from one of these \
             squares to one of those",
    )
    .computed_as(BY_WORD)
    .reading_letters()
    .example("move_made(knight, f3, e5)")
    .note("Castling is the king's move to the g- or c-file."),
    primitive("played(side, san: text)", Type::POSITION, played)
        .meaning("Its move fits the SAN: piece, target, and whatever else is written")
        .computed_as(BY_WORD)
        .example("played(white, \"Bxh7\")")
        .note(
            "A mate is a check too. A pawn move without origin or `x` is a push. Only `O-O` and \
             `O-O-O` match castling.",
        ),
    primitive("capture_made(type)", Type::POSITION, |call| test(MoveFilter::Capture(call[0].role()?)))
        .meaning("A piece of that type was taken")
        .computed_as(BY_WORD),
    primitive("promotion_made(type)", Type::POSITION, |call| test(MoveFilter::Promotion(call[0].role()?)))
        .meaning("A pawn was promoted to that type")
        .computed_as(BY_WORD),
    primitive("en_passant_made", Type::POSITION, |_| test(MoveFilter::EnPassant))
        .meaning("A pawn was taken en passant")
        .computed_as(BY_WORD),
    primitive("castled(side, wing: text = any)", Type::POSITION, |call| {
        let wing = if is_any(call[1].text()?) { None } else { Some(call[1].keyword("a wing", &["any"])?) };
        test(MoveFilter::Castling(call[0].side()?, wing))
    })
    .meaning("It has just castled, `kingside` or `queenside`")
    .computed_as(BY_WORD),
];

fn test(filter: MoveFilter) -> Parsed<Value> {
    Ok(Expr::Board(BoardTest::Move(filter)).into())
}

fn move_made(call: &Call<'_>) -> Parsed<Value> {
    let mover = match call[0].text()?.parse().ok().and_then(Piece::from_char) {
        Some(piece) => PieceSet::piece(piece),
        None => call[0].role()?.map_or(PieceSet::OCCUPIED, PieceSet::role),
    };
    test(MoveFilter::Along(Paths { mover, from: call[1].squares()?, to: call[2].squares()? }))
}

/// Builds `played(side, san)`. A `+` or a `#` after the move also requires the check or the mate.
fn played(call: &Call<'_>) -> Parsed<Value> {
    let color = call[0].side()?;
    let malformed = || call[1].is_not("a move in SAN, such as \"Nbd2\", \"exd5\", \"e8=Q+\" or \"O-O\"");
    let text = call[1].text()?.trim().trim_end_matches(['!', '?']).replace('0', "O");
    let SanPlus { san, suffix } = text.parse().map_err(|_| malformed())?;
    let filter = match san {
        San::Castle(wing) => MoveFilter::Castling(color, Some(wing)),
        San::Normal { role, file, rank, capture, to, promotion } => {
            let can_promote = role == Role::Pawn && Bitboard::BACKRANKS.contains(to);
            if promotion.is_some_and(|role| !can_promote || matches!(role, Role::Pawn | Role::King)) {
                return Err(malformed());
            }
            MoveFilter::San { piece: role.of(color), file, rank, captures: capture, to, promotion }
        }
        San::Put { .. } | San::Null => return Err(malformed()),
    };
    let moved = Expr::Board(BoardTest::Move(filter));
    let effect = match suffix {
        None => return Ok(moved.into()),
        Some(Suffix::Check) => (call.predicate)("in_check", !color)?,
        Some(Suffix::Checkmate) => (call.predicate)("checkmate", !color)?,
    };
    Ok(Expr::and([moved, effect]).into())
}
