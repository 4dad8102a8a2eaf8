//! Pawn predicates.

use super::Yields::Position;
use super::{Definition, defined, native};
use crate::chess::PieceSet;
use crate::language::arguments::Argument;
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{Direction, Expr, Set, Step};

pub const ALL: &[Definition] = &[
    defined(
        Position,
        "doubled_pawn(side, file)",
        "Two or more of its pawns stand on one file",
        "any(pawns(side) & file & ahead(side, pawns(side)))",
    ),
    defined(
        Position,
        "isolated_pawn(side, file)",
        "It has a pawn with none of its own on the files beside it",
        "any(pawns(side) & file - files(beside(pawns(side))))",
    ),
    defined(
        Position,
        "passed_pawn(side, file)",
        "It has a pawn with no enemy pawn ahead on its file or those beside it",
        "any(pawns(side) & file - front_span(enemy(side), pawns(enemy(side))))",
    )
    .note("It also holds in the middle of a pawn exchange; `Held(P, 4)` asks that it last."),
    defined(
        Position,
        "backward_pawn(side, file)",
        "It has a pawn with none of its own level or behind on the files beside it, whose next square holds or is attacked by an enemy pawn",
        "any(pawns(side) & file - beside(pawns(side) | ahead(side, pawns(side)))
             & forward(enemy(side), pawns(enemy(side)) | pawn_attacks(enemy(side), pawns(enemy(side)))))",
    ),
    native(
        Position,
        "pawn_chain(side, n: number)",
        "n of its pawns stand in an unbroken line on one diagonal",
        "any(pawns(side) & shift(northeast, pawns(side) & ...)), or the same to the northwest",
        pawn_chain,
    )
    .like("pawn_chain(white, 3)"),
    defined(
        Position,
        "locked_center",
        "On the d-file and on the e-file, a black pawn stands directly in front of a white pawn",
        "any(forward(white, pawns(white)) & pawns(black) & 'd') and any(forward(white, pawns(white)) & pawns(black) & 'e')",
    ),
    defined(Position, "open_file(file)", "No pawn stands on the file", "any(file - files(pawns))"),
    defined(
        Position,
        "half_open_file(side, file)",
        "The file has none of its pawns, and an enemy pawn",
        "any(pawns(enemy(side)) & file - files(pawns(side)))",
    ),
];

fn pawn_chain(a: &[Argument]) -> Parsed<Value> {
    let pawns = Set::Pieces(PieceSet::piece(a[0].side()?.pawn()));
    // No diagonal has more than eight squares.
    let length = a[1].number_from(1)?.min(9);
    let heads = |files| {
        let longer =
            |heads: Set, _| Set::and([pawns.clone(), heads.step(Step::Shift(Direction::new(files, 1)))]);
        Expr::any((1..length).fold(pawns.clone(), longer))
    };
    Ok(Expr::or([heads(1), heads(-1)]).into())
}
