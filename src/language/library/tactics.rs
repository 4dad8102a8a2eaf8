//! Attacks, pins, checks and mates.

use shakmaty::Role;

use super::Yields::{self, Position};
use super::{Definition, defined, native};
use crate::chess::PieceSet;
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{BoardTest, Expr, Fact, Legal, Set};

const ATTACKS: &str = "Attacks ignore pins, and stop at the first piece in the way.";

pub const ALL: &[Definition] = &[
    defined(Position, "in_check(side)", "Its king is attacked", "to_move(side) and any(kings(side) & attacks(army(enemy(side))))"),
    defined(
        Position,
        "attacked_piece(side, type)",
        "One of its pieces is attacked. Type left out: any but the king",
        "any(targets(side, type) & attacks(army(enemy(side))))",
    )
    .note(ATTACKS),
    defined(
        Position,
        "hanging_piece(side, type)",
        "One of its pieces is attacked, and none of its own defends it",
        "any(targets(side, type) & attacks(army(enemy(side))) - attacks(army(side)))",
    )
    .note(ATTACKS),
    defined(
        Position,
        "pinned_piece(side)",
        "One of its pieces is pinned to its king",
        "any(xrayers(kings(side), army(side)) & army(enemy(side)))",
    ),
    defined(
        Position,
        "discovered_check_available(side)",
        "It is to move, and after some legal move other than castling a piece that did not move gives check",
        "to_move(side)
         and any(xrayers(kings(enemy(side)), army(side)) & army(side)
                 | beside(pawns(side)) & pawns(enemy(side)) & relative(side, 5))
         and mover_can_discover_check",
    ),
    defined(
        Position,
        "checkmate(side)",
        "It is to move, is in check and has no legal move",
        "to_move(side) and none(flights(side)) and any(kings(side) & attacks_through(army(enemy(side)), kings(side))) and mover_is_stuck",
    ),
    defined(
        Position,
        "stalemate(side)",
        "It is to move, is not in check and has no legal move",
        "to_move(side) and none(flights(side)) and none(kings(side) & attacks_through(army(enemy(side)), kings(side)))
         and none(forward(side, pawns(side) - bishop_attacks(kings(side), occupied) - rook_attacks(kings(side), occupied)) - occupied)
         and mover_is_stuck",
    ),
    defined(
        Position,
        "mate_in_one(side)",
        "It is to move and can give mate",
        "to_move(side)
         and any(knight_attacks(kings(enemy(side))) & attacks(knights(side)) - army(side)
                 | bishop_attacks(kings(enemy(side)), occupied) & attacks(bishops(side) | queens(side)) - army(side)
                 | rook_attacks(kings(enemy(side)), occupied) & attacks(rooks(side) | queens(side)) - army(side)
                 | pawn_attacks(enemy(side), kings(enemy(side))) & front_span(side, pawns(side))
                   & (king_attacks(pawns(side)) | relative(side, 4))
                 | xrayers(kings(enemy(side)), army(side)) & army(side)
                 | pawns(side) & (relative(side, 7) | beside(pawns(enemy(side))) & relative(side, 5))
                 | kings(enemy(side)) & relative(side, 'd f 1'))
         and mover_can_mate",
    ),
    native(Position, "to_move(side)", "It is to move", "", |a| Ok(Expr::Fact(Fact::ToMove(a[0].side()?)).into())),
    native(Yields::Set, "targets(side, type)", "Its pieces of that type. Type left out: all but the king", "", |a| {
        let roles = a[1].role()?.map_or(!PieceSet::role(Role::King), PieceSet::role);
        Ok(Set::Pieces(PieceSet::side(a[0].side()?) & roles).into())
    }),
    defined(
        Yields::Set,
        "flights(side)",
        "The squares to which its king could step",
        "king_attacks(kings(side)) - army(side) - attacks_through(army(enemy(side)), kings(side))",
    ),
    defined(
        Yields::Set,
        "xrayers(target: set, screens: set)",
        "The sliders that would attack the target but for one piece of `screens` in the way",
        "(rooks | queens) & rook_attacks(target, occupied - (screens & rook_attacks(target, occupied))) - rook_attacks(target, occupied)
         | (bishops | queens) & bishop_attacks(target, occupied - (screens & bishop_attacks(target, occupied))) - bishop_attacks(target, occupied)",
    ),
];

const BY_MOVE_GENERATION: &str = "generates the legal moves of each position that the other conjuncts leave";

/// The last step of the predicates above, after their vector filters.
pub const LEGAL: &[Definition] = &[
    native(Position, "mover_is_stuck", "The side to move has no legal move", BY_MOVE_GENERATION, |_| {
        legal(Legal::NoMove)
    }),
    native(Position, "mover_can_mate", "The side to move can give mate", BY_MOVE_GENERATION, |_| {
        legal(Legal::CanMate)
    }),
    native(
        Position,
        "mover_can_discover_check",
        "The side to move can give a discovered check",
        BY_MOVE_GENERATION,
        |_| legal(Legal::CanDiscoverCheck),
    ),
];

fn legal(question: Legal) -> Parsed<Value> {
    Ok(Expr::Board(BoardTest::Legal(question)).into())
}
