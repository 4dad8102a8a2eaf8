//! This module lists the operators that build on any condition, set or number: the symmetries, the binders, the
//! measures of a game, and the statements of where an idea begins.
//!
//! None of them knows a chess concept of its own. The operators that relate plies to each other are listed with the
//! quantifiers.

use indexmap::IndexSet;

use crate::language::argument::is_any;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::expr::Symmetry;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{Beginning, Direction, Expr, PlyMeasure, Quantity, Set, TimeOp, limits};

/// Each symmetry expands to the `or` of a condition and its distinct images, so the kernels need to know nothing of them.
pub const SYMMETRIES: &[Builtin] = &[
    primitive("FlipColor(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, [Symmetry::Colors]))
        .meaning("E, or E with the colours exchanged")
        .note(
            "Sides, piece letters, results, clocks, glyphs' verdicts and White and Black tags swap; evaluations change \
             sign; ranks are mirrored. It is a game condition if E is, like all symmetries.",
        ),
    primitive("FlipFiles(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, [Symmetry::Files]))
        .meaning("E, or E with every file, square and pattern mirrored from a to h")
        .note("Wings stay: `king_castled_kingside` is its own mirror image."),
    primitive("Rotate(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, [1, 2, 3].map(Symmetry::Turn)))
        .meaning("E, or E with every square, direction and pattern turned by one, two or three quarters")
        .note("Pawns go the way they did, and built-ins keep their meaning."),
    primitive("ShiftFiles(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, shifts(7, 0)))
        .meaning("E, or E with every square and pattern moved left or right by one number of files")
        .note(
            "A shift that takes a piece of a pattern, or all of a list of squares, off the board is left out. \
             Whole files and ranks stay whole.",
        ),
    primitive("ShiftRanks(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, shifts(0, 7)))
        .meaning("The same, up or down"),
    primitive("Anywhere(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, shifts(7, 7)))
        .meaning("The same, in both ways at once"),
];

/// Returns every shift by up to `files` files and `ranks` ranks, in both directions.
fn shifts(files: i8, ranks: i8) -> impl Iterator<Item = Symmetry> {
    (-files..=files).flat_map(move |files| {
        (-ranks..=ranks).map(move |ranks| Symmetry::Shift(Direction::new(files, ranks)))
    })
}

fn or_images(call: &Call<'_>, symmetries: impl IntoIterator<Item = Symmetry>) -> Parsed<Value> {
    let expr = call[0].condition()?;
    let images = symmetries.into_iter().filter_map(|symmetry| symmetry.transform(&expr));
    let (mut all, size) = (IndexSet::from([expr.clone()]), call[0].value.extent().operations);
    for image in images {
        // The expander will refuse a result of this size, so there is no need to build more.
        if all.insert(image) && all.len() * size > limits::OPERATIONS {
            break;
        }
    }
    Ok(Expr::or(all).into())
}

const LIKE_CONDITION: Type = Type::Set(Dependence::like_parameter(0));

pub const BINDERS: &[Builtin] = &[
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

const OF_GAME: Type = Type::Number(Dependence::GAME);

pub const NUMBERS: &[Builtin] = &[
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
    primitive("Count(P: condition)", OF_GAME, |call| measure_plies(PlyMeasure::Count, call))
        .meaning("The number of plies at which P holds"),
    primitive("Longest(P: condition)", OF_GAME, |call| measure_plies(PlyMeasure::Longest, call))
        .meaning("The most consecutive plies at which P holds"),
    primitive("FirstPly(P: condition)", OF_GAME, |call| measure_plies(PlyMeasure::FirstPly, call))
        .meaning("The first ply at which P holds; unknown if there is none"),
    primitive("Max(n: number)", OF_GAME, |call| Ok(Quantity::Max(call[0].amount()?).into()))
        .meaning("The greatest value of n in the game, of those that are known"),
    defined("Min(n: number)").meaning("The least").body("-Max(-n)"),
];

fn measure_plies(measure: PlyMeasure, call: &Call<'_>) -> Parsed<Value> {
    Ok(Quantity::OfPlies(measure, call[0].condition()?).into())
}

/// With these, a theme states where its idea begins and which side plays it. They never change what matches. Only the
/// expansion for a worksheet keeps them, as [`TimeOp::ThemeStart`], so they cost a search nothing.
pub const IDEAS: &[Builtin] = &[
    primitive(
        "Idea(P: condition, side: text = any, back: number = 0, ahead: number = 0)",
        Type::LIKE_OPERAND,
        |call| stated(call, Beginning::Idea { back: call[2].number_from(0)?, ahead: call[3].number_from(0)? }),
    )
    .meaning("P, which is an idea of that side. Its first move is `back` plies before P holds, and its point `ahead` plies after")
    .note(
        "A worksheet shows the position before that move. If a `Line` or an `Echo` in P reaches further back, the idea \
         begins there.",
    ),
    primitive(
        "Manoeuvre(P: condition, side: text = any, moves: number = 2, pause: number = 6)",
        Type::LIKE_OPERAND,
        |call| {
            stated(call, Beginning::Manoeuvre { moves: call[2].number_from(1)?, pause: call[3].number_from(2)? })
        },
    )
    .meaning("P, which is an idea of that side. It consists of up to so many moves of the piece that has just moved")
    .note("A move belongs to it if the piece moved again within `pause` plies."),
    primitive("Setting(P: condition, side: text = any, ahead: number = 0)", Type::LIKE_OPERAND, |call| {
        stated(call, Beginning::Setting { ahead: call[2].number_from(0)? })
    })
    .meaning("P, which is a kind of position, such as a structure. A worksheet shows it with that side to move")
    .note("The point of its play comes `ahead` plies later."),
];

fn stated(call: &Call<'_>, beginning: Beginning) -> Parsed<Value> {
    let condition = call[0].condition()?;
    let side = if is_any(call[1].text()?) { None } else { Some(call[1].side()?) };
    if !call.keeps_ideas {
        return Ok(condition.into());
    }
    Ok(Expr::Time(TimeOp::ThemeStart(side, beginning), vec![condition]).into())
}
