//! This module lists the built-ins that ask about material.
//!
//! The functions below the table parse notations such as `KRPvKR` and `R=r` into comparisons of piece counts.

use shakmaty::{ByColor, ByRole, Color, Piece, Role};

use crate::chess::{Keyword, PieceSet, role_value};
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Comparison, Expr, Op, Set, Tally};

const MID_EXCHANGE: &str = "It also holds in the middle of an exchange; `Held(P, 4)` asks that it last.";

pub const ALL: &[Builtin] = &[
    defined("bishop_pair(side)")
        .meaning("It has bishops on both colours and the opponent has not")
        .body(
            "any(bishops(side) & light) and any(bishops(side) & dark)
             and not (any(bishops(enemy(side)) & light) and any(bishops(enemy(side)) & dark))",
        )
        .note(MID_EXCHANGE),
    defined("opposite_bishops").meaning("One bishop each, on different colours").body(
        "popcount(bishops(white)) = 1 and popcount(bishops(black)) = 1 and any(bishops & light)
             and any(bishops & dark)",
    ),
    defined("same_color_bishops").meaning("One bishop each, on the same colour").body(
        "popcount(bishops(white)) = 1 and popcount(bishops(black)) = 1
             and (none(bishops & light) or none(bishops & dark))",
    ),
    defined("queens_off").meaning("No queen is on the board").body("none(queens)"),
    defined("two_minors(side)")
        .meaning("It has exactly two knights and bishops in all")
        .body("popcount(knights(side) | bishops(side)) = 2"),
    primitive("material_count(comparisons: text)", Type::POSITION, material_count)
        .meaning(
            "Every comparison holds. Each side of one is a number, or piece letters (capitals are \
             white) whose counts are summed",
        )
        .computed_as("popcount(pieces(letters)) op popcount(pieces(letters)), for each comparison")
        .example("material_count(\"R=r,QBNqbn=0\")")
        .note(MID_EXCHANGE),
    primitive("material_balance(op_or_n: text, n: text = \"\")", Type::POSITION, material_balance)
        .meaning(
            "White's material minus Black's, at 1, 3, 3, 5, 9: `material_balance(n)` or \
             `material_balance(op, n)`",
        )
        .computed_as("the sum of value * popcount(pieces) op n")
        .example("material_balance(>=, 3)")
        .note(MID_EXCHANGE),
    defined("equal_material").meaning("Both sides' material is worth the same").body("material_balance(0)"),
    defined("pawn_count(side, op, n: number)")
        .meaning("Its number of pawns compares so")
        .body("popcount(pawns(side)) op n")
        .example("pawn_count(white, <=, 2)"),
    primitive("material(pieces: text)", Type::POSITION, material)
        .meaning("Exactly these pieces, White's first")
        .computed_as("popcount(pieces) = n, for each kind of piece")
        .example("material(\"KRPvKR\")"),
    primitive("imbalance(pieces: text)", Type::POSITION, imbalance)
        .meaning(
            "After equal pieces cancel, exactly these remain, White's first. Pawns count only if a P \
             is written",
        )
        .computed_as("popcount(white pieces) - popcount(black pieces) = n, for each type")
        .example("imbalance(\"BvN\")")
        .note(MID_EXCHANGE),
];

fn piece_set(piece: Piece) -> Set {
    Set::Pieces(PieceSet::piece(piece))
}

fn material_count(call: &Call<'_>) -> Parsed<Value> {
    let text: String = call[0].text()?.split_whitespace().collect();
    let comparison = |text: &str| {
        let (left, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
        let (op, right) = Op::ALL.iter().find_map(|&(op, symbol)| Some((op, rest.strip_prefix(symbol)?)))?;
        let ((mut tally, plus), (more, minus)) = (count_term(left, 1)?, count_term(right, -1)?);
        tally.extend(more);
        Some(Expr::compare(tally, Comparison::new(op, minus - plus)))
    };
    let read = |part: &str| {
        let message =
            || format!("{part:?} is not a comparison of piece letters and numbers, such as R=r or QBN<=1");
        comparison(part).ok_or_else(|| call[0].malformed(message()))
    };
    Ok(Expr::and(text.split(',').map(read).collect::<Parsed<Vec<_>>>()?).into())
}

/// Parses one side of a comparison, a number or piece letters, into a tally and a constant. A letter that is written
/// twice counts twice.
fn count_term(text: &str, sign: i64) -> Option<(Tally, i64)> {
    if let Ok(number) = text.parse::<u32>() {
        return Some((Vec::new(), number.into()));
    }
    let mut layers: Vec<PieceSet> = Vec::new();
    for letter in text.chars() {
        let piece = Piece::from_char(letter)?;
        match layers.iter_mut().find(|layer| !layer.contains(piece)) {
            Some(layer) => *layer = *layer | PieceSet::piece(piece),
            None => layers.push(PieceSet::piece(piece)),
        }
    }
    (1..=64)
        .contains(&layers.len())
        .then(|| (layers.into_iter().map(|layer| (sign, Set::Pieces(layer))).collect(), 0))
}

fn material_balance(call: &Call<'_>) -> Parsed<Value> {
    let comparison = if call[1].text()?.is_empty() {
        Comparison::new(Op::Equal, call[0].number()?)
    } else {
        call[0].compared_with(&call[1])?
    };
    let mut tally = Vec::new();
    for color in Color::ALL {
        for roles in [&[Role::Pawn][..], &[Role::Knight, Role::Bishop], &[Role::Rook], &[Role::Queen]] {
            let pieces = roles.iter().map(|role| role.of(color)).collect();
            tally.push((color.fold_wb(1, -1) * role_value(roles[0]), Set::Pieces(pieces)));
        }
    }
    Ok(Expr::compare(tally, comparison).into())
}

/// Parses a text such as `KRPvKR` into the number of pieces of each colour and role.
fn parse_material(argument: &Argument) -> Parsed<ByColor<ByRole<i64>>> {
    let count = |letters: &str| {
        let mut counts = ByRole::default();
        for letter in letters.trim().chars() {
            if !letter.is_ascii_uppercase() {
                return None;
            }
            *counts.get_mut(Role::from_char(letter)?) += 1;
        }
        Some(counts).filter(|counts: &ByRole<i64>| counts.king <= 1)
    };
    let sides = argument
        .text()?
        .split_once('v')
        .and_then(|(white, black)| Some(ByColor { white: count(white)?, black: count(black)? }));
    sides.ok_or_else(|| {
        argument.is_not("two lists of capital piece letters with a v between them, such as KRPvKR")
    })
}

/// The roles that are counted. The heavy pieces come first, because they rule out the most positions.
const COUNTED: [Role; 5] = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn];

fn material(call: &Call<'_>) -> Parsed<Value> {
    let piece_counts = parse_material(&call[0])?;
    let pieces = || COUNTED.into_iter().flat_map(|role| Color::ALL.map(|color| role.of(color)));
    let wanted = |piece: Piece| *piece_counts.get(piece.color).get(piece.role);
    let absent = Expr::any(Set::Pieces(pieces().filter(|&piece| wanted(piece) == 0).collect())).negated();
    let counts = pieces()
        .filter(|&piece| wanted(piece) > 0)
        .map(|piece| Expr::compare(vec![(1, piece_set(piece))], Comparison::new(Op::Equal, wanted(piece))));
    Ok(Expr::and([absent].into_iter().chain(counts)).into())
}

fn imbalance(call: &Call<'_>) -> Parsed<Value> {
    let ByColor { white, black } = parse_material(&call[0])?;
    let roles = COUNTED.into_iter().filter(|&role| role != Role::Pawn || white.pawn + black.pawn > 0);
    let differs = |role: Role| {
        let tally = vec![(1, piece_set(role.of(Color::White))), (-1, piece_set(role.of(Color::Black)))];
        Expr::compare(tally, Comparison::new(Op::Equal, white.get(role) - black.get(role)))
    };
    Ok(Expr::and(roles.map(differs)).into())
}
