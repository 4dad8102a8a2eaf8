//! This module lists the built-ins that ask about legal moves, and about the rights to castle and to capture en
//! passant.
//!
//! Move generation is expensive, so it runs only for the positions that the other conjuncts of a query leave.

use shakmaty::{CastlingSide, Square};

use crate::chess::State;
use crate::language::argument::is_any;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{BoardTest, Expr, Fact, Legal, Quantity, Set};

const BY_MOVE_GENERATION: &str = "generates the legal moves of each position that the other conjuncts leave";
const BY_STATE: &str = "works out the rights of each position that the other conjuncts leave";

pub const ALL: &[Builtin] = &[
    primitive("legal_from", Type::SET, |_| Ok(Set::LegalFrom.into()))
        .meaning("The pieces of the side to move that have a legal move")
        .computed_as(BY_MOVE_GENERATION),
    primitive("legal_to(set)", Type::SET, |call| Ok(Set::LegalTo(Box::new(call[0].set()?)).into()))
        .meaning("The squares to which the pieces on these squares can legally move now")
        .computed_as(BY_MOVE_GENERATION)
        .note("Castling is the king's move to the g- or c-file."),
    primitive("legal_move_count", Type::Number(Dependence::POSITION), |_| Ok(Quantity::LegalMoves.into()))
        .meaning("The number of legal moves. Each piece that a pawn can become makes one")
        .computed_as(BY_MOVE_GENERATION),
    primitive("can_castle(side, wing: text = any)", Type::POSITION, can_castle)
        .meaning("It still has the right to castle, `kingside` or `queenside`, whether or not it could now")
        .computed_as("up to the first move of that king or rook, or the rook's capture"),
    defined("en_passant_available").meaning("The side to move can legally take en passant").body(
        "any((beside(pawns(white)) & pawns(black) & '5' | beside(pawns(black)) & pawns(white) & '4')
                 & (moved_to | when(none(moved_to), 'any')))
             and mover_can_take_en_passant",
    ),
    primitive("rights(fields: text)", Type::POSITION, rights)
        .meaning("Exactly these rights, written as the third and fourth field of a FEN")
        .computed_as(BY_STATE)
        .example("rights(\"KQkq -\")")
        .note("A rook that is in no corner is written as its file. The square is that of a legal en passant capture."),
    // Other predicates use these as their last step, after their cheaper vector tests.
    primitive("mover_is_stuck", Type::POSITION, |_| legal(Legal::NoMove))
        .meaning("The side to move has no legal move")
        .computed_as(BY_MOVE_GENERATION),
    primitive("mover_can_mate", Type::POSITION, |_| legal(Legal::CanMate))
        .meaning("The side to move can give mate")
        .computed_as("a vector test for a safe check that leaves no flight, and then the legal moves"),
    primitive("mover_can_discover_check", Type::POSITION, |_| legal(Legal::CanDiscoverCheck))
        .meaning("The side to move can give a discovered check")
        .computed_as(BY_MOVE_GENERATION),
    primitive("mover_can_take_en_passant", Type::POSITION, |_| legal(Legal::CanTakeEnPassant))
        .meaning("The side to move can take en passant")
        .computed_as(BY_STATE),
];

fn legal(question: Legal) -> Parsed<Value> {
    Ok(Expr::Board(BoardTest::Legal(question)).into())
}

fn can_castle(call: &Call<'_>) -> Parsed<Value> {
    let color = call[0].side()?;
    let wings = if is_any(call[1].text()?) {
        CastlingSide::ALL.to_vec()
    } else {
        vec![call[1].keyword("a wing", &["any"])?]
    };
    Ok(Expr::or(wings.into_iter().map(|wing| Expr::Fact(Fact::CanCastle(color, wing)))).into())
}

fn rights(call: &Call<'_>) -> Parsed<Value> {
    let read = |text: &str| {
        let [castling, square] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let en_passant = if square == "-" { None } else { Some(square.parse::<Square>().ok()?) };
        Some(Legal::Rights { castling: State::castling_from_text(castling)?, en_passant })
    };
    legal(read(call[0].text()?).ok_or_else(|| call[0].is_not("two fields such as \"KQkq -\" or \"- e6\""))?)
}
