//! This module lists the built-ins that make, combine and test sets of squares. Most other predicates are defined
//! through them.

use shakmaty::{Bitboard, Color, Rank, Role};

use crate::chess::PieceSet;
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Expr, Lines, Set, Step};

pub const ALL: &[Builtin] = &[
    primitive("any(set)", Type::POSITION, |call| Ok(Expr::any(call[0].set()?).into()))
        .meaning("The set has a square")
        .example("any(knights & center)"),
    defined("none(set)").meaning("The set has no square").body("not any(set)").example("none(knights)"),
    primitive("pieces(letters: text)", Type::SET, pieces)
        .meaning("Where these pieces stand: `pieces(\"NBnb\")`; `.` is an empty square")
        .reading_letters(),
    primitive("army(side, type)", Type::SET, |call| {
        Ok(Set::Pieces(
            PieceSet::side(call[0].side()?) & call[1].role()?.map_or(PieceSet::ALL, PieceSet::role),
        )
        .into())
    })
    .meaning("Its pieces of that type, pawns and king included"),
    primitive("pawns(side)", Type::SET, |call| pieces_of_side(call, Role::Pawn)).meaning("Its pawns"),
    primitive("knights(side)", Type::SET, |call| pieces_of_side(call, Role::Knight)).meaning("Its knights"),
    primitive("bishops(side)", Type::SET, |call| pieces_of_side(call, Role::Bishop)).meaning("Its bishops"),
    primitive("rooks(side)", Type::SET, |call| pieces_of_side(call, Role::Rook)).meaning("Its rooks"),
    primitive("queens(side)", Type::SET, |call| pieces_of_side(call, Role::Queen)).meaning("Its queens"),
    primitive("kings(side)", Type::SET, |call| pieces_of_side(call, Role::King)).meaning("Its king"),
    primitive("occupied", Type::SET, |_| Ok(Set::Pieces(PieceSet::OCCUPIED).into()))
        .meaning("The squares that hold a piece"),
    primitive("nowhere", Type::SET, |_| Ok(Set::EMPTY.into())).meaning("No square"),
    primitive("light", Type::SET, |_| Ok(Set::Fixed(Bitboard::LIGHT_SQUARES).into()))
        .meaning("The light squares"),
    defined("dark").meaning("The dark squares").body("~light"),
    defined("center").meaning("The four central squares").body("d4-e5"),
    defined("queenside").meaning("The files a to d").body("a1-d8"),
    defined("kingside").meaning("The files e to h").body("e1-h8"),
    primitive("relative(side, squares)", Type::SET, relative)
        .meaning("The squares as written for White, and with the ranks mirrored for Black"),
    primitive("ranks(side, first: number, last: number)", Type::SET, ranks)
        .meaning("Its ranks from first to last"),
    primitive("shift(direction: text, set)", Type::SET, |call| {
        step(&call[1], Step::Shift(call[0].keyword("a direction", &[])?))
    })
    .meaning("Each square moved one step: `north` (toward rank 8), `northeast`, `east` and so on"),
    primitive("ray(direction: text, set)", Type::SET, |call| {
        step(&call[1], Step::Ray(call[0].keyword("a direction", &[])?))
    })
    .meaning("All squares beyond the set in that direction, to the edge"),
    defined("fill(direction: text, set)").meaning("The set with its ray").body("set | ray(direction, set)"),
    defined("squares_between(A: set, B: set)")
        .meaning("The squares that lie between one of A and one of B on a rank, file or diagonal, whatever stands there")
        .body(
            "ray(north, A) & ray(south, B) | ray(south, A) & ray(north, B)
             | ray(east, A) & ray(west, B) | ray(west, A) & ray(east, B)
             | ray(northeast, A) & ray(southwest, B) | ray(southwest, A) & ray(northeast, B)
             | ray(northwest, A) & ray(southeast, B) | ray(southeast, A) & ray(northwest, B)",
        ),
    primitive("forward(side, set)", Type::SET, |call| {
        step(&call[1], Step::Forward(call[0].side()?))
    })
    .meaning("Each square moved one step the way its pawns go"),
    primitive("ahead(side, set)", Type::SET, |call| {
        step(&call[1], Step::Ahead(call[0].side()?))
    })
    .meaning("All squares beyond the set the way its pawns go"),
    primitive("front_span(side, set)", Type::SET, |call| step(&call[1], Step::Span(call[0].side()?)))
        .meaning("The squares ahead of the set, on its files and those beside them"),
    primitive("beside(set)", Type::SET, |call| step(&call[0], Step::Beside))
        .meaning("The squares directly left and right of the set"),
    primitive("files(set)", Type::SET, |call| step(&call[0], Step::Files))
        .meaning("The whole files on which the set has a square"),
    primitive("pawn_attacks(side, set)", Type::SET, |call| step(&call[1], Step::Pawn(call[0].side()?)))
        .meaning("What its pawns would attack from these squares"),
    primitive("knight_attacks(set)", Type::SET, |call| step(&call[0], Step::Knight))
        .meaning("What knights would attack from these squares"),
    primitive("king_attacks(set)", Type::SET, |call| step(&call[0], Step::King))
        .meaning("What kings would attack from these squares"),
    primitive("bishop_attacks(set, blockers: set)", Type::SET, |call| {
        Ok(call[0].set()?.slide(Lines::Diagonal, call[1].set()?).into())
    })
    .meaning("What bishops would attack from these squares, up to and with the first blocker"),
    primitive("rook_attacks(set, blockers: set)", Type::SET, |call| {
        Ok(call[0].set()?.slide(Lines::Straight, call[1].set()?).into())
    })
    .meaning("The same for rooks"),
    defined("attacks(set)")
        .meaning("What the pieces that stand on these squares attack")
        .body("attacks_through(set, nowhere)"),
    primitive("attacks_through(set, glass: set)", Type::SET, |call| Ok(call[0].set()?.attacks(call[1].set()?).into()))
        .meaning("The same, if the pieces on `glass` were not in the way"),
    defined("attackers(set)").meaning("The pieces, of either side, that attack one of these squares").body(
        "pawns(white) & pawn_attacks(black, set) | pawns(black) & pawn_attacks(white, set)
             | knights & knight_attacks(set) | kings & king_attacks(set)
             | (bishops | queens) & bishop_attacks(set, occupied)
             | (rooks | queens) & rook_attacks(set, occupied)",
    ),
];

fn pieces_of_side(call: &Call<'_>, role: Role) -> Parsed<Value> {
    Ok(Set::Pieces(PieceSet::piece(role.of(call[0].side()?))).into())
}

fn step(set: &Argument, step: Step) -> Parsed<Value> {
    Ok(set.set()?.step(step).into())
}

fn pieces(call: &Call<'_>) -> Parsed<Value> {
    Ok(Set::Pieces(PieceSet::from_letters(call[0].text()?).map_err(|message| call[0].malformed(message))?)
        .into())
}

/// Builds `relative(side, squares)`, which mirrors the ranks for Black.
fn relative(call: &Call<'_>) -> Parsed<Value> {
    let squares = call[1].squares()?;
    let squares = if call[0].side()? == Color::White { squares } else { squares.flip_vertical() };
    Ok(if matches!(call[1].set()?, Set::Fixed(_)) { Set::Fixed(squares) } else { Set::Squares(squares) }
        .into())
}

fn ranks(call: &Call<'_>) -> Parsed<Value> {
    let color = call[0].side()?;
    let rank = |number: &Argument| {
        Rank::try_from(number.number()? - 1).map_err(|_| number.is_not("a rank from 1 to 8"))
    };
    let wanted = rank(&call[1])?..=rank(&call[2])?;
    let ranks = Rank::ALL.into_iter().filter(|rank| wanted.contains(rank));
    Ok(Set::Fixed(ranks.fold(Bitboard::EMPTY, |all, rank| all | color.relative_rank(rank))).into())
}
