//! Lists the symmetry operators, such as `FlipColor` and `Anywhere`.
//!
//! Each expands to the `or` of a condition and its distinct images, so the kernels need to know nothing of symmetries.

use indexmap::IndexSet;

use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::expr::Symmetry;
use crate::language::library::entry::{Builtin, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Direction, Expr, limits};

pub const ALL: &[Builtin] = &[
    primitive("FlipColor(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, [Symmetry::Colors]))
        .meaning("E, or E with the colours exchanged")
        .note(
            "Sides, piece letters, results, clocks, glyphs' verdicts and White and Black tags swap; evaluations change \
             sign; ranks are mirrored. It is a game condition if E is, like all symmetries.",
        ),
    primitive("FlipFiles(E: condition)", Type::LIKE_OPERAND, |call| or_images(call, [Symmetry::Files]))
        .meaning("E, or E with every file, square and pattern mirrored from a to h")
        .note("Wings stay: `king_castled_kingside` is its own twin."),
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
