//! The functions of the square-set algebra.

use shakmaty::{Bitboard, Color, Rank, Role};

use super::Yields::{self, Number, Position};
use super::{Definition, defined, native};
use crate::chess::PieceSet;
use crate::language::arguments::Argument;
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{Direction, Expr, Lines, Set, Step};

const SET: Yields = Yields::Set;

pub const ALL: &[Definition] = &[
    native(Position, "any(set)", "The set has a square", "", |a| Ok(Expr::any(a[0].set()?).into())).like("any(knights & center)"),
    defined(Position, "none(set)", "The set has no square", "not any(set)").like("none(knights)"),
    native(Number, "popcount(set)", "The number of squares in the set", "", |a| Ok(Value::Number(vec![(1, a[0].set()?)], 0))),
    native(SET, "pieces(letters: text)", "Where these pieces stand: `pieces(\"NBnb\")`; `.` is an empty square", "", pieces),
    native(SET, "army(side, type)", "Its pieces of that type, pawns and king included", "", |a| {
        Ok(Set::Pieces(PieceSet::side(a[0].side()?) & a[1].role()?.map_or(PieceSet::ALL, PieceSet::role)).into())
    }),
    native(SET, "pawns(side)", "Its pawns", "", |a| of_side(a, Role::Pawn)),
    native(SET, "knights(side)", "Its knights", "", |a| of_side(a, Role::Knight)),
    native(SET, "bishops(side)", "Its bishops", "", |a| of_side(a, Role::Bishop)),
    native(SET, "rooks(side)", "Its rooks", "", |a| of_side(a, Role::Rook)),
    native(SET, "queens(side)", "Its queens", "", |a| of_side(a, Role::Queen)),
    native(SET, "kings(side)", "Its king", "", |a| of_side(a, Role::King)),
    native(SET, "occupied", "The squares that hold a piece", "", |_| Ok(Set::Pieces(PieceSet::OCCUPIED).into())),
    native(SET, "nowhere", "No square", "", |_| Ok(Set::EMPTY.into())),
    native(SET, "light", "The light squares", "", |_| Ok(Set::Fixed(Bitboard::LIGHT_SQUARES).into())),
    defined(SET, "dark", "The dark squares", "~light"),
    defined(SET, "center", "The four central squares", "d4-e5"),
    defined(SET, "queenside", "The files a to d", "a1-d8"),
    defined(SET, "kingside", "The files e to h", "e1-h8"),
    native(SET, "relative(side, squares)", "The squares as written for White, and with the ranks mirrored for Black", "", relative),
    native(SET, "ranks(side, first: number, last: number)", "Its ranks from first to last", "", ranks),
    native(SET, "shift(direction: text, set)", "Each square moved one step: `north` (toward rank 8), `northeast`, `east` and so on", "", |a| {
        step(&a[1], Step::Shift(a[0].keyword("a direction", &[])?))
    }),
    native(SET, "ray(direction: text, set)", "All squares beyond the set in that direction, to the edge", "", |a| {
        step(&a[1], Step::Ray(a[0].keyword("a direction", &[])?))
    }),
    defined(SET, "fill(direction: text, set)", "The set with its ray", "set | ray(direction, set)"),
    native(SET, "forward(side, set)", "Each square moved one step the way its pawns go", "", |a| {
        step(&a[1], Step::Shift(Direction::forward(a[0].side()?)))
    }),
    native(SET, "ahead(side, set)", "All squares beyond the set the way its pawns go", "", |a| {
        step(&a[1], Step::Ray(Direction::forward(a[0].side()?)))
    }),
    native(SET, "front_span(side, set)", "The squares ahead of the set, on its files and those beside them", "", |a| {
        step(&a[1], Step::Span(a[0].side()?))
    }),
    native(SET, "beside(set)", "The squares directly left and right of the set", "", |a| step(&a[0], Step::Beside)),
    native(SET, "files(set)", "The whole files on which the set has a square", "", |a| step(&a[0], Step::Files)),
    native(SET, "pawn_attacks(side, set)", "What its pawns would attack from these squares", "", |a| step(&a[1], Step::Pawn(a[0].side()?))),
    native(SET, "knight_attacks(set)", "What knights would attack from these squares", "", |a| step(&a[0], Step::Knight)),
    native(SET, "king_attacks(set)", "What kings would attack from these squares", "", |a| step(&a[0], Step::King)),
    native(SET, "bishop_attacks(set, blockers: set)", "What bishops would attack from these squares, up to and with the first blocker", "", |a| {
        Ok(a[0].set()?.slide(Lines::Diagonal, a[1].set()?).into())
    }),
    native(SET, "rook_attacks(set, blockers: set)", "The same for rooks", "", |a| Ok(a[0].set()?.slide(Lines::Straight, a[1].set()?).into())),
    defined(SET, "attacks(set)", "What the pieces that stand on these squares attack", "attacks_through(set, nowhere)"),
    defined(
        SET,
        "attacks_through(set, glass: set)",
        "The same, if the pieces on `glass` were not in the way",
        "pawn_attacks(white, set & pawns(white)) | pawn_attacks(black, set & pawns(black))
         | knight_attacks(set & knights) | king_attacks(set & kings)
         | bishop_attacks(set & (bishops | queens), occupied - glass) | rook_attacks(set & (rooks | queens), occupied - glass)",
    ),
    defined(
        SET,
        "attackers(set)",
        "The pieces, of either side, that attack one of these squares",
        "pawns(white) & pawn_attacks(black, set) | pawns(black) & pawn_attacks(white, set)
         | knights & knight_attacks(set) | kings & king_attacks(set)
         | (bishops | queens) & bishop_attacks(set, occupied) | (rooks | queens) & rook_attacks(set, occupied)",
    ),
];

fn of_side(a: &[Argument], role: Role) -> Parsed<Value> {
    Ok(Set::Pieces(PieceSet::piece(role.of(a[0].side()?))).into())
}

fn step(set: &Argument, step: Step) -> Parsed<Value> {
    Ok(set.set()?.step(step).into())
}

fn pieces(a: &[Argument]) -> Parsed<Value> {
    Ok(Set::Pieces(PieceSet::from_letters(a[0].text()?).map_err(|message| a[0].fault(message))?).into())
}

fn relative(a: &[Argument]) -> Parsed<Value> {
    let squares = a[1].squares()?;
    let squares = if a[0].side()? == Color::White { squares } else { squares.flip_vertical() };
    Ok(if matches!(a[1].set()?, Set::Fixed(_)) { Set::Fixed(squares) } else { Set::Squares(squares) }.into())
}

fn ranks(a: &[Argument]) -> Parsed<Value> {
    let color = a[0].side()?;
    let rank = |number: &Argument| {
        Rank::try_from(number.number()? - 1).map_err(|_| number.is_not("a rank from 1 to 8"))
    };
    let wanted = rank(&a[1])?..=rank(&a[2])?;
    let ranks = Rank::ALL.into_iter().filter(|rank| wanted.contains(rank));
    Ok(Set::Fixed(ranks.fold(Bitboard::EMPTY, |all, rank| all | color.relative_rank(rank))).into())
}
