//! This module builds and simplifies expressions for sets of squares.
//!
//! The constructors flatten nested unions and intersections, and merge their sets of pieces into one. No rewrite
//! changes the squares that a set has in any position; the aim is to leave the kernels fewer operations.

use shakmaty::{Bitboard, Color, Role};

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

    /// Builds the set of squares that the pieces on `self` would attack if those on `glass` were not in the way.
    ///
    /// If `self` rules out a kind of slider, the result is a union with one part for each kind of piece that is left.
    /// That costs less than [`Set::Attacks`], and may read so little of the board that it can have a view.
    #[must_use]
    pub fn attacks(self, glass: Set) -> Set {
        let kinds = if let [Set::Pieces(kinds), ..] = self.factors() { *kinds } else { PieceSet::ALL };
        let [bishops, rooks, queens] = [Role::Bishop, Role::Rook, Role::Queen].map(PieceSet::role);
        if [bishops, rooks, queens].into_iter().all(|sliders| kinds & sliders != PieceSet::NONE) {
            return Set::Attacks(Box::new([self, glass]));
        }
        let only = |kinds: PieceSet| Set::and([self.clone(), Set::Pieces(kinds)]);
        let blockers = glass.other_pieces();
        let parts = [
            only(PieceSet::piece(Color::White.pawn())).step(Step::Pawn(Color::White)),
            only(PieceSet::piece(Color::Black.pawn())).step(Step::Pawn(Color::Black)),
            only(PieceSet::role(Role::Knight)).step(Step::Knight),
            only(PieceSet::role(Role::King)).step(Step::King),
            only(bishops | queens).slide(Lines::Diagonal, blockers.clone()),
            only(rooks | queens).slide(Lines::Straight, blockers),
        ];
        Set::or(parts).simplified()
    }

    /// Builds the set of the occupied squares outside this one.
    #[must_use]
    pub fn other_pieces(self) -> Set {
        Set::and([Set::Pieces(PieceSet::OCCUPIED), self.complement()])
    }

    /// Returns the operands of an intersection, and any other set as its own only factor.
    pub fn factors(&self) -> &[Set] {
        if let Set::And(parts) = self { parts } else { std::slice::from_ref(self) }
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
            Set::Attacks(sets) => sets[0].simplified().attacks(sets[1].simplified()),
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
            Set::Slide(_, sets) | Set::Attacks(sets) => &sets[..],
        }
    }
}
