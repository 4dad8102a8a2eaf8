//! This module prints sets of squares, numbers and texts as query text that parses to the same value.
//!
//! The printer prefers short forms, such as `knights(white)`, `light`, or the complement of a long list of squares.

use std::fmt::{self, Display, Formatter};

use shakmaty::{Bitboard, Color, Role};

use crate::chess::{Keyword, PIECES, PieceSet, role_name};
use crate::language::expr::{Binding, Lines, Number, OtherPly, PlyMeasure, Quantity, Set, Step, Variable};
use crate::language::squares;

impl Display for Set {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Set::Pieces(kinds) => write_pieces(f, *kinds),
            Set::Squares(squares) | Set::Fixed(squares) => write_squares(f, *squares),
            Set::Not(_) if let Some(squares) = self.constant() => write_squares(f, squares),
            Set::Not(inner) => write!(f, "~{}", operand(inner)),
            Set::And(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    if index == 0 {
                        write!(f, "{}", operand(part))?;
                    } else if is_complement(part) {
                        write!(f, " - {}", operand(&part.clone().complement()))?;
                    } else {
                        write!(f, " & {}", operand(part))?;
                    }
                }
                Ok(())
            }
            Set::Or(parts) => f.write_str(&parts.iter().map(Set::to_string).collect::<Vec<_>>().join(" | ")),
            Set::Step(step, inner) => match step {
                Step::Shift(direction) => write!(f, "shift({}, {inner})", direction.name()),
                Step::Ray(direction) => write!(f, "ray({}, {inner})", direction.name()),
                Step::Forward(color) => write!(f, "forward({}, {inner})", color.name()),
                Step::Ahead(color) => write!(f, "ahead({}, {inner})", color.name()),
                Step::Files => write!(f, "files({inner})"),
                Step::Beside => write!(f, "beside({inner})"),
                Step::Pawn(color) => write!(f, "pawn_attacks({}, {inner})", color.name()),
                Step::Span(color) => write!(f, "front_span({}, {inner})", color.name()),
                Step::Knight => write!(f, "knight_attacks({inner})"),
                Step::King => write!(f, "king_attacks({inner})"),
            },
            Set::Slide(Lines::Diagonal, sets) => write!(f, "bishop_attacks({}, {})", sets[0], sets[1]),
            Set::Slide(Lines::Straight, sets) => write!(f, "rook_attacks({}, {})", sets[0], sets[1]),
            Set::Attacks(sets) if sets[1] == Set::EMPTY => write!(f, "attacks({})", sets[0]),
            Set::Attacks(sets) => write!(f, "attacks_through({}, {})", sets[0], sets[1]),
            Set::Moved(which) => f.write_str(which.name()),
            Set::Variable(Variable(number)) => write!(f, "x{number}"),
            Set::Those(binding) => write!(f, "those({binding})"),
            Set::When(expr) => write!(f, "when({expr}, \"any\")"),
            Set::At(other, inner) => write_at(f, *other, inner),
            Set::Trail(inner) => write!(f, "Trail({inner})"),
            Set::Followed(inner) => write!(f, "piece({inner})"),
            Set::Origin => f.write_str("piece_origin"),
            Set::LegalFrom => f.write_str("legal_from"),
            Set::LegalTo(inner) => write!(f, "legal_to({inner})"),
        }
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}: {}", Set::Variable(self.variable), self.over, self.body)
    }
}

/// Formats a set as an operand, in parentheses if it is a union or an intersection.
fn operand(set: &Set) -> String {
    if matches!(set, Set::And(_) | Set::Or(_)) { format!("({set})") } else { set.to_string() }
}

/// Returns whether the set is shorter to print as a complement.
fn is_complement(set: &Set) -> bool {
    set.constant().map_or(matches!(set, Set::Not(_)), |squares| (33..64).contains(&squares.count()))
}

fn write_squares(f: &mut Formatter<'_>, squares: Bitboard) -> fmt::Result {
    if squares == Bitboard::LIGHT_SQUARES {
        f.write_str("light")
    } else if squares == Bitboard::DARK_SQUARES {
        f.write_str("dark")
    } else if squares.is_empty() || (33..64).contains(&squares.count()) {
        write!(f, "~\"{}\"", squares::text(!squares))
    } else {
        write!(f, "\"{}\"", squares::text(squares))
    }
}

fn write_pieces(f: &mut Formatter<'_>, kinds: PieceSet) -> fmt::Result {
    if kinds == PieceSet::NONE {
        f.write_str("nowhere")
    } else if kinds == PieceSet::OCCUPIED {
        f.write_str("occupied")
    } else if let Some(piece) = PIECES.into_iter().find(|&piece| PieceSet::piece(piece) == kinds) {
        write!(f, "{}s({})", role_name(piece.role), piece.color.name())
    } else if let Some(role) = Role::ALL.into_iter().find(|&role| PieceSet::role(role) == kinds) {
        write!(f, "{}s", role_name(role))
    } else if let Some(color) = Color::ALL.into_iter().find(|&color| PieceSet::side(color) == kinds) {
        write!(f, "army({})", color.name())
    } else {
        let letters: String = kinds.pieces().map(|piece| piece.char()).collect();
        write!(f, "pieces(\"{letters}{}\")", if kinds.has_empty_square() { "." } else { "" })
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_terms(f, self.terms.iter().map(|(weight, quantity)| (*weight, quantity)))?;
        match self.constant {
            constant if self.terms.is_empty() => write!(f, "{constant}"),
            0 => Ok(()),
            constant @ 1.. => write!(f, " + {constant}"),
            constant => write!(f, " - {}", constant.unsigned_abs()),
        }
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Quantity::Size(set) => write!(f, "popcount({set})"),
            Quantity::Header(number) => f.write_str(number.name()),
            Quantity::LegalMoves => f.write_str("legal_move_count"),
            Quantity::Distance(target) => {
                write!(
                    f,
                    "distance(\"{}\"{})",
                    target.board.to_board(),
                    if target.either_colour { ", either" } else { "" }
                )
            }
            Quantity::Product(a, b) => write!(f, "(({a}) * ({b}))"),
            Quantity::At(other, number) => write_at(f, *other, number),
            Quantity::OfPlies(PlyMeasure::Count, plies) => write!(f, "Count({plies})"),
            Quantity::OfPlies(PlyMeasure::Longest, plies) => write!(f, "Longest({plies})"),
            Quantity::OfPlies(PlyMeasure::FirstPly, plies) => write!(f, "FirstPly({plies})"),
            Quantity::Max(number) => write!(f, "Max({number})"),
            Quantity::Probe(metric, _) => f.write_str(metric.name()),
            Quantity::Column(name) => write!(f, "column({})", quoted(name.as_str())),
            Quantity::Fraction(value) => write!(f, "{value}"),
            Quantity::Arithmetic(operation, a, b) => write!(f, "(({a}) {} ({b}))", operation.sign()),
        }
    }
}

fn write_at(f: &mut Formatter<'_>, other: OtherPly, operand: &dyn Display) -> fmt::Result {
    match other {
        OtherPly::Prev => write!(f, "Prev({operand})"),
        OtherPly::Next => write!(f, "Next({operand})"),
        OtherPly::Ply(ply) => write!(f, "AtPly({operand}, {ply})"),
        OtherPly::End => write!(f, "AtEnd({operand})"),
    }
}

/// Prints a weighted sum, such as `a - 2 * b`.
pub fn write_terms(f: &mut Formatter<'_>, terms: impl Iterator<Item = (i64, impl Display)>) -> fmt::Result {
    for (index, (weight, term)) in terms.enumerate() {
        f.write_str(match (index, weight < 0) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        })?;
        if weight.abs() != 1 {
            write!(f, "{} * ", weight.abs())?;
        }
        write!(f, "{term}")?;
    }
    Ok(())
}

/// Quotes `text` as a string literal of the query language.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
