//! Where kings and pieces stand.

use super::Yields::Position;
use super::{Definition, defined};

pub const KING: &[Definition] = &[
    defined(
        Position,
        "king_castled(side)",
        "Its king stands on g or c of its first rank",
        "any(kings(side) & relative(side, 'c1 g1'))",
    )
    .note("However it got there, also at ply 0 in Chess960. \"Has castled\" is `Once(castled(side))`."),
    defined(
        Position,
        "king_castled_kingside(side)",
        "Its king stands on g of its first rank",
        "any(kings(side) & relative(side, g1))",
    ),
    defined(
        Position,
        "king_castled_queenside(side)",
        "Its king stands on c of its first rank",
        "any(kings(side) & relative(side, c1))",
    ),
    defined(
        Position,
        "opposite_castled",
        "One king is so placed on g and the other on c",
        "king_castled_queenside(white) and king_castled_kingside(black) or king_castled_queenside(black) and king_castled_kingside(white)",
    ),
    defined(
        Position,
        "king_in_center(side)",
        "Its king stands on d or e of its first rank",
        "any(kings(side) & relative(side, 'd1 e1'))",
    ),
    defined(
        Position,
        "king_exposed(side)",
        "At most one of its pawns stands next to its king",
        "popcount(pawns(side) & king_attacks(kings(side))) <= 1",
    ),
];

pub const PIECES: &[Definition] = &[
    defined(
        Position,
        "rook_on_seventh(side)",
        "It has a rook on its seventh rank",
        "any(rooks(side) & relative(side, 7))",
    ),
    defined(
        Position,
        "rook_on_open_file(side)",
        "It has a rook on a file without pawns",
        "any(rooks(side) - files(pawns))",
    ),
    defined(
        Position,
        "rook_on_half_open(side)",
        "It has a rook on a file that is half-open for it",
        "any(rooks(side) & files(pawns(enemy(side))) - files(pawns(side)))",
    ),
    defined(
        Position,
        "knight_on_outpost(side, rank_floor: number = 4)",
        "It has a knight on its rank `rank_floor` or beyond, defended by its pawn, with no enemy pawn ahead on the files beside it",
        "any(knights(side) & ranks(side, rank_floor, 8) & pawn_attacks(side, pawns(side))
             - ahead(enemy(side), beside(pawns(enemy(side)))))",
    ),
    defined(
        Position,
        "bishop_on_long_diag(side)",
        "It has a bishop on a1-h8 or h1-a8",
        "any(bishops(side) & 'a1 b2 c3 d4 e5 f6 g7 h8 h1 g2 f3 e4 d5 c6 b7 a8')",
    ),
    defined(
        Position,
        "bishop_fianchetto(side)",
        "It has a bishop on b or g of its second rank",
        "any(bishops(side) & relative(side, 'b2 g2'))",
    ),
    defined(
        Position,
        "knight_on_edge(side)",
        "It has a knight on the a- or h-file",
        "any(knights(side) & 'a h')",
    ),
    defined(
        Position,
        "queen_developed(side)",
        "It has a queen that is not on d of its first rank",
        "any(queens(side) - relative(side, d1))",
    ),
];
