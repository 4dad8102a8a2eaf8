//! Lists the built-ins that ask where the kings and the pieces stand. All are written in the query language.

use crate::language::library::entry::{Builtin, defined};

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
