//! Lists the built-ins that give a number, either at each ply or for a whole game.

use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{PlyMeasure, Quantity};

const OF_GAME: Type = Type::Number(Dependence::GAME);

pub const ALL: &[Builtin] = &[
    primitive("popcount(set)", Type::Number(Dependence::POSITION), |call| {
        Ok(Quantity::Size(call[0].set()?.simplified()).into())
    })
    .meaning("The number of squares in the set"),
    defined("value(set)")
        .meaning("What the pieces on these squares are worth, at 1, 3, 3, 5, 9, and 0 for a king")
        .body(
            "popcount(set & pawns) + 3 * popcount(set & (knights | bishops)) + 5 * popcount(set & rooks)
             + 9 * popcount(set & queens)",
        ),
    primitive("Count(P: condition)", OF_GAME, |call| of_plies(PlyMeasure::Count, call))
        .meaning("The number of plies at which P holds"),
    primitive("Longest(P: condition)", OF_GAME, |call| of_plies(PlyMeasure::Longest, call))
        .meaning("The most consecutive plies at which P holds"),
    primitive("FirstPly(P: condition)", OF_GAME, |call| of_plies(PlyMeasure::FirstPly, call))
        .meaning("The first ply at which P holds; unknown if there is none"),
    primitive("Max(n: number)", OF_GAME, |call| Ok(Quantity::Max(call[0].amount()?).into()))
        .meaning("The greatest value of n in the game, of those that are known"),
    defined("Min(n: number)").meaning("The least").body("-Max(-n)"),
];

fn of_plies(measure: PlyMeasure, call: &Call<'_>) -> Parsed<Value> {
    Ok(Quantity::OfPlies(measure, call[0].condition()?).into())
}
