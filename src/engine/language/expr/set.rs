//! Builds and simplifies expressions for sets of squares.
//!
//! The constructors flatten nested unions and intersections, and merge their sets of pieces into one. No rewrite
//! changes the squares that a set has in any position; the aim is to leave the kernels fewer operations.

use shakmaty::Bitboard;

use super::{Binding, Lines, Set, Step};
use crate::chess::PieceSet;

impl Set {
    pub const EMPTY: Set = Set::Pieces(PieceSet::NONE);
    const FULL: Set = Set::Pieces(PieceSet::ALL);

    /// Returns the squares of a literal set or of its complement, or `None` for any other set.
    pub fn constant(&self) -> Option<Bitboard> {
        match self {
            Set::Squares(squares) | Set::Fixed(squares) => Some(*squares),
            Set::Not(inner) => Some(!inner.constant()?),
            _ => None,
        }
    }

    pub fn and(sets: impl IntoIterator<Item = Set>) -> Set {
        let (mut pieces, mut others) = (PieceSet::ALL, Vec::new());
        for set in sets.into_iter().flat_map(|set| if let Set::And(parts) = set { parts } else { vec![set] })
        {
            match set {
                Set::Pieces(kinds) => pieces = pieces & kinds,
                _ if set.constant() == Some(Bitboard::FULL) => {}
                _ => others.push(set),
            }
        }
        if pieces == PieceSet::NONE { Set::EMPTY } else { Set::joined(pieces, others, &Set::FULL, Set::And) }
    }

    pub fn or(sets: impl IntoIterator<Item = Set>) -> Set {
        let (mut pieces, mut others) = (PieceSet::NONE, Vec::new());
        for set in sets.into_iter().flat_map(|set| if let Set::Or(parts) = set { parts } else { vec![set] }) {
            match set {
                Set::Pieces(kinds) => pieces = pieces | kinds,
                _ => others.push(set),
            }
        }
        if pieces == PieceSet::ALL { Set::FULL } else { Set::joined(pieces, others, &Set::EMPTY, Set::Or) }
    }

    fn joined(pieces: PieceSet, mut others: Vec<Set>, neutral: &Set, join: fn(Vec<Set>) -> Set) -> Set {
        if Set::Pieces(pieces) != *neutral || others.is_empty() {
            others.insert(0, Set::Pieces(pieces));
        }
        <[Set; 1]>::try_from(others).map_or_else(join, |[only]| only)
    }

    #[must_use]
    pub fn complement(self) -> Set {
        match self {
            Set::Pieces(kinds) => Set::Pieces(!kinds),
            // A user's squares keep their `Not`, because a shift must move those squares and not their complement.
            Set::Fixed(squares) => Set::Fixed(!squares),
            Set::Not(set) => *set,
            set => Set::Not(Box::new(set)),
        }
    }

    #[must_use]
    pub fn step(self, step: Step) -> Set {
        if self == Set::EMPTY { self } else { Set::Step(step, Box::new(self)) }
    }

    /// Builds the set of squares that sliders on `self` attack along `lines`, where `blockers` stop them.
    #[must_use]
    pub fn slide(self, lines: Lines, blockers: Set) -> Set {
        if self == Set::EMPTY { self } else { Set::Slide(lines, Box::new([self, blockers])) }
    }

    /// Returns an equal set without the parts that the kinds of piece rule out. For example,
    /// `knights & attackers(S)` is `knights & knight_attacks(S)`.
    #[must_use]
    pub fn simplified(&self) -> Set {
        self.among(PieceSet::ALL)
    }

    /// Returns a set that agrees with this one on every square that holds one of `wanted`.
    fn among(&self, wanted: PieceSet) -> Set {
        match self {
            Set::Pieces(kinds) if *kinds & wanted == PieceSet::NONE => Set::EMPTY,
            Set::Pieces(kinds) if *kinds & wanted == wanted => Set::FULL,
            Set::Pieces(_)
            | Set::Squares(_)
            | Set::Fixed(_)
            | Set::Moved(_)
            | Set::Variable(_)
            | Set::When(_)
            | Set::Origin
            | Set::LegalFrom => self.clone(),
            Set::Those(binding) => Set::Those(Box::new(Binding {
                over: binding.over.simplified(),
                variable: binding.variable,
                body: binding.body.clone(),
            })),
            Set::At(other, inner) => Set::At(*other, Box::new(inner.simplified())),
            Set::Trail(inner) => Set::Trail(Box::new(inner.simplified())),
            Set::Followed(inner) => Set::Followed(Box::new(inner.simplified())),
            Set::LegalTo(inner) => Set::LegalTo(Box::new(inner.simplified())),
            Set::Not(inner) => inner.among(wanted).complement(),
            Set::Or(parts) => Set::or(parts.iter().map(|part| part.among(wanted))),
            Set::And(parts) => {
                let (pieces, others): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| matches!(part, Set::Pieces(_)));
                let pieces = Set::and(pieces.into_iter().cloned());
                let left = if let Set::Pieces(kinds) = pieces { kinds & wanted } else { wanted };
                Set::and([pieces.among(wanted)].into_iter().chain(others.iter().map(|part| part.among(left))))
            }
            Set::Step(step, inner) => inner.simplified().step(*step),
            Set::Slide(lines, sets) => sets[0].simplified().slide(*lines, sets[1].simplified()),
        }
    }

    /// Unwraps a chain of `Prev` or a chain of `Next`. Returns its offset in plies, negative for `Prev`, and the set
    /// inside it.
    pub fn at_distance(&self) -> Option<(isize, &Set)> {
        let Set::At(other, inner) = self else { return None };
        let step = other.offset()?;
        match inner.at_distance() {
            Some((further, set)) if further.signum() == step => Some((step + further, set)),
            _ => Some((step, inner)),
        }
    }

    /// Returns the operands that are sets.
    pub fn children(&self) -> &[Set] {
        match self {
            Set::Pieces(_)
            | Set::Squares(_)
            | Set::Fixed(_)
            | Set::Moved(_)
            | Set::Variable(_)
            | Set::When(_)
            | Set::Origin
            | Set::LegalFrom => &[],
            Set::Not(set)
            | Set::Step(_, set)
            | Set::At(_, set)
            | Set::Trail(set)
            | Set::Followed(set)
            | Set::LegalTo(set) => std::slice::from_ref(set),
            Set::Those(binding) => std::slice::from_ref(&binding.over),
            Set::And(sets) | Set::Or(sets) => sets,
            Set::Slide(_, sets) => &sets[..],
        }
    }
}
