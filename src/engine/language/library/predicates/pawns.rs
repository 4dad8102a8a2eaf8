//! Lists the built-ins that ask about the pawn structure.

use crate::chess::PieceSet;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Direction, Expr, Set, Step};

pub const ALL: &[Builtin] = &[
    defined("doubled_pawn(side, file)")
        .meaning("Two or more of its pawns stand on one file")
        .body("any(pawns(side) & file & ahead(side, pawns(side)))"),
    defined("isolated_pawn(side, file)")
        .meaning("It has a pawn with none of its own on the files beside it")
        .body("any(pawns(side) & file - files(beside(pawns(side))))"),
    defined("passed_pawn(side, file)")
        .meaning("It has a pawn with no enemy pawn ahead on its file or those beside it")
        .body("any(pawns(side) & file - front_span(enemy(side), pawns(enemy(side))))")
        .note("It also holds in the middle of a pawn exchange; `Held(P, 4)` asks that it last."),
    defined("backward_pawn(side, file)")
        .meaning(
            "It has a pawn with none of its own level or behind on the files beside it, whose next \
             square holds or is attacked by an enemy pawn",
        )
        .body(
            "any(pawns(side) & file - beside(pawns(side) | ahead(side, pawns(side)))
                 & forward(enemy(side), pawns(enemy(side)) | pawn_attacks(enemy(side), pawns(enemy(side)))))",
        ),
    primitive("pawn_chain(side, n: number)", Type::POSITION, pawn_chain)
        .meaning("n of its pawns stand in an unbroken line on one diagonal")
        .computed_as("any(pawns(side) & shift(northeast, pawns(side) & ...)), or the same to the northwest")
        .example("pawn_chain(white, 3)"),
    defined("locked_center")
        .meaning("On the d-file and on the e-file, a black pawn stands directly in front of a white pawn")
        .body(
            "any(forward(white, pawns(white)) & pawns(black) & 'd')
             and any(forward(white, pawns(white)) & pawns(black) & 'e')",
        ),
    defined("open_file(file)").meaning("No pawn stands on the file").body("any(file - files(pawns))"),
    defined("half_open_file(side, file)")
        .meaning("The file has none of its pawns, and an enemy pawn")
        .body("any(pawns(enemy(side)) & file - files(pawns(side)))"),
];

fn pawn_chain(call: &Call<'_>) -> Parsed<Value> {
    let pawns = Set::Pieces(PieceSet::piece(call[0].side()?.pawn()));
    // No diagonal has more than eight squares.
    let length = call[1].number_from(1)?.min(9);
    let heads = |files| {
        let longer =
            |heads: Set, _| Set::and([pawns.clone(), heads.step(Step::Shift(Direction::new(files, 1)))]);
        Expr::any((1..length).fold(pawns.clone(), longer))
    };
    Ok(Expr::or([heads(1), heads(-1)]).into())
}
