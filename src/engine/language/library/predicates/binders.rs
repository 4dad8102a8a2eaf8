//! Lists the built-ins that test each square of a set, make a set conditional, or follow pieces through a game.

use crate::language::library::entry::{Builtin, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::{Expr, Set};

const LIKE_CONDITION: Type = Type::Set(Dependence::like_parameter(0));

pub const ALL: &[Builtin] = &[
    primitive("those(x in SET: P)", LIKE_CONDITION, |call| {
        Ok(Set::Those(Box::new(call[0].binding()?)).into())
    })
    .meaning("The squares x of the set for which P holds")
    .note("In P, x is a set of one square. It is the same square at any other ply that P looks at."),
    primitive("when(P: condition, set)", LIKE_CONDITION, |call| {
        Ok(Set::and([call[1].set()?, Set::When(Box::new(call[0].condition()?))]).into())
    })
    .meaning("The set if P holds, and else no square"),
    primitive("piece(set)", Type::Set(Dependence::TRACE), |call| {
        Ok(Set::Followed(Box::new(call[0].set()?)).into())
    })
    .meaning("Where the pieces that stood on these squares at ply 0 are now: `piece(g1)`")
    .note("A pawn is followed through its promotion. A piece that has been taken is nowhere."),
    primitive("SomePiece(x in SET: P)", Type::Condition(Dependence::IN_GAME), |call| {
        Ok(Expr::SomePiece(Box::new(call[0].binding()?)).into())
    })
    .meaning("P holds for one of the pieces that stood on the set at ply 0")
    .note("In P, x is where that piece is at each ply, as with `piece`. It is a game condition if P is."),
];
