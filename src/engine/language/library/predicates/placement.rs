//! This module lists the built-ins that ask about the pawn structure, and about where the kings and the pieces stand.

use crate::chess::PieceSet;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Direction, Expr, Set, Step};

pub const PAWNS: &[Builtin] = &[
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

pub const KING: &[Builtin] = &[
    defined("king_castled(side)")
        .meaning("Its king stands on g or c of its first rank")
        .body("any(kings(side) & relative(side, 'c1 g1'))")
        .note("However it got there, also at ply 0 in Chess960. \"Has castled\" is `Once(castled(side))`."),
    defined("king_castled_kingside(side)")
        .meaning("Its king stands on g of its first rank")
        .body("any(kings(side) & relative(side, g1))"),
    defined("king_castled_queenside(side)")
        .meaning("Its king stands on c of its first rank")
        .body("any(kings(side) & relative(side, c1))"),
    defined("opposite_castled").meaning("One king is so placed on g and the other on c").body(
        "king_castled_queenside(white) and king_castled_kingside(black)
             or king_castled_queenside(black) and king_castled_kingside(white)",
    ),
    defined("king_in_center(side)")
        .meaning("Its king stands on d or e of its first rank")
        .body("any(kings(side) & relative(side, 'd1 e1'))"),
    defined("king_exposed(side)")
        .meaning("At most one of its pawns stands next to its king")
        .body("popcount(pawns(side) & king_attacks(kings(side))) <= 1"),
];

pub const PIECES: &[Builtin] = &[
    defined("rook_on_seventh(side)")
        .meaning("It has a rook on its seventh rank")
        .body("any(rooks(side) & relative(side, 7))"),
    defined("rook_on_open_file(side)")
        .meaning("It has a rook on a file without pawns")
        .body("any(rooks(side) - files(pawns))"),
    defined("rook_on_half_open(side)")
        .meaning("It has a rook on a file that is half-open for it")
        .body("any(rooks(side) & files(pawns(enemy(side))) - files(pawns(side)))"),
    defined("knight_on_outpost(side, rank_floor: number = 4)")
        .meaning(
            "It has a knight on its rank `rank_floor` or beyond, defended by its pawn, with no enemy \
             pawn ahead on the files beside it",
        )
        .body(
            "any(knights(side) & ranks(side, rank_floor, 8) & pawn_attacks(side, pawns(side))
                 - ahead(enemy(side), beside(pawns(enemy(side)))))",
        ),
    defined("bishop_on_long_diag(side)")
        .meaning("It has a bishop on a1-h8 or h1-a8")
        .body("any(bishops(side) & 'a1 b2 c3 d4 e5 f6 g7 h8 h1 g2 f3 e4 d5 c6 b7 a8')"),
    defined("bishop_fianchetto(side)")
        .meaning("It has a bishop on b or g of its second rank")
        .body("any(bishops(side) & relative(side, 'b2 g2'))"),
    defined("knight_on_edge(side)")
        .meaning("It has a knight on the a- or h-file")
        .body("any(knights(side) & 'a h')"),
    defined("queen_developed(side)")
        .meaning("It has a queen that is not on d of its first rank")
        .body("any(queens(side) - relative(side, d1))"),
];
