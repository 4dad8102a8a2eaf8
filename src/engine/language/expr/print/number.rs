//! Prints numbers as query text that parses to an equal number.

use std::fmt::{self, Display, Formatter};

use super::terms::write_terms;
use crate::chess::Keyword;
use crate::language::expr::{Number, OtherPly, PlyMeasure, Quantity};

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
            Quantity::Product(a, b) => write!(f, "(({a}) * ({b}))"),
            Quantity::At(other, number) => write_at(f, *other, number),
            Quantity::OfPlies(PlyMeasure::Count, plies) => write!(f, "Count({plies})"),
            Quantity::OfPlies(PlyMeasure::Longest, plies) => write!(f, "Longest({plies})"),
            Quantity::OfPlies(PlyMeasure::FirstPly, plies) => write!(f, "FirstPly({plies})"),
            Quantity::Max(number) => write!(f, "Max({number})"),
        }
    }
}

pub(crate) fn write_at(f: &mut Formatter<'_>, other: OtherPly, operand: &dyn Display) -> fmt::Result {
    match other {
        OtherPly::Prev => write!(f, "Prev({operand})"),
        OtherPly::Next => write!(f, "Next({operand})"),
        OtherPly::Ply(ply) => write!(f, "AtPly({operand}, {ply})"),
        OtherPly::End => write!(f, "AtEnd({operand})"),
    }
}
