//! This module lists the built-ins that ask about attacks, pins, checks and mates.

use shakmaty::Role;

use crate::chess::PieceSet;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::{Expr, Fact, Set};

const ATTACKS: &str = "Attacks ignore pins, and stop at the first piece in the way.";

pub const ALL: &[Builtin] = &[
    defined("in_check(side)")
        .meaning("Its king is attacked")
        .body("to_move(side) and any(kings(side) & attacks(army(enemy(side))))"),
    defined("attacked_piece(side, type)")
        .meaning("One of its pieces is attacked. Type left out: any but the king")
        .body("any(targets(side, type) & attacks(army(enemy(side))))")
        .note(ATTACKS),
    defined("hanging_piece(side, type)")
        .meaning("One of its pieces is attacked, and none of its own defends it")
        .body("any(targets(side, type) & attacks(army(enemy(side))) - attacks(army(side)))")
        .note(ATTACKS),
    defined("pinned_piece(side)")
        .meaning("One of its pieces is pinned to its king")
        .body("any(xrayers(kings(side), army(side)) & army(enemy(side)))"),
    defined("discovered_check_available(side)")
        .meaning(
            "It is to move, and after some legal move other than castling a piece that did not move \
             gives check",
        )
        .body(
            "to_move(side)
             and any(xrayers(kings(enemy(side)), army(side)) & army(side)
                 | beside(pawns(side)) & pawns(enemy(side)) & relative(side, 5))
             and mover_can_discover_check",
        ),
    defined("checkmate(side)")
        .meaning("It is to move, is in check and has no legal move")
        .body("in_check(side) and none(flights(side)) and mover_is_stuck"),
    defined("stalemate(side)").meaning("It is to move, is not in check and has no legal move").body(
        "to_move(side) and none(flights(side))
             and none(kings(side) & attacks_through(army(enemy(side)), kings(side)))
             and none(forward(side, pawns(side) - bishop_attacks(kings(side), occupied)
                 - rook_attacks(kings(side), occupied)) - occupied)
             and mover_is_stuck",
    ),
    defined("mate_in_one(side)")
        .meaning("It is to move and can give mate")
        .body("to_move(side) and mover_can_mate"),
    primitive("to_move(side)", Type::POSITION, |call| Ok(Expr::Fact(Fact::ToMove(call[0].side()?)).into()))
        .meaning("It is to move"),
    primitive("targets(side, type)", Type::SET, |call| {
        let roles = call[1].role()?.map_or(!PieceSet::role(Role::King), PieceSet::role);
        Ok(Set::Pieces(PieceSet::side(call[0].side()?) & roles).into())
    })
    .meaning("Its pieces of that type. Type left out: all but the king"),
    defined("flights(side)")
        .meaning("The squares to which its king could step")
        .body("king_attacks(kings(side)) - army(side) - attacks_through(army(enemy(side)), kings(side))"),
    defined("xrayers(target: set, screens: set)")
        .meaning("The sliders that would attack the target but for one piece of `screens` in the way")
        .body(
            "(rooks | queens) & rook_attacks(target, occupied
                 - (screens & rook_attacks(target, occupied))) - rook_attacks(target, occupied)
             | (bishops | queens) & bishop_attacks(target, occupied
                 - (screens & bishop_attacks(target, occupied))) - bishop_attacks(target, occupied)",
        ),
];
