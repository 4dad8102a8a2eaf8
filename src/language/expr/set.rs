//! The algebra of square sets.

use shakmaty::{Bitboard, Color};

use crate::chess::{Keyword, PieceSet};

/// As White sees the board: north is toward the eighth rank, east toward the h-file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Direction {
    pub files: i8,
    pub ranks: i8,
}

impl Direction {
    pub const NORTH: Direction = Direction::new(0, 1);
    pub const SOUTH: Direction = Direction::new(0, -1);

    pub const fn new(files: i8, ranks: i8) -> Direction {
        Direction { files, ranks }
    }

    pub fn forward(color: Color) -> Direction {
        color.fold_wb(Direction::NORTH, Direction::SOUTH)
    }
}

impl Keyword for Direction {
    const ALL: &[(Direction, &str)] = &[
        (Direction::NORTH, "north"),
        (Direction::SOUTH, "south"),
        (Direction::new(1, 0), "east"),
        (Direction::new(-1, 0), "west"),
        (Direction::new(1, 1), "northeast"),
        (Direction::new(-1, 1), "northwest"),
        (Direction::new(1, -1), "southeast"),
        (Direction::new(-1, -1), "southwest"),
    ];
}

/// From each square of a set to some others, whatever stands on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Shift(Direction),
    /// Every square beyond it, to the edge.
    Ray(Direction),
    /// Its whole file.
    Files,
    /// The squares to its left and right.
    Beside,
    /// The two squares that a pawn of this colour attacks.
    Pawn(Color),
    /// The squares ahead, for this colour, on its file and the two beside it.
    Span(Color),
    Knight,
    King,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lines {
    Straight,
    Diagonal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    Pieces(PieceSet),
    /// Squares that the user wrote, which `FlipFiles` mirrors.
    Squares(Bitboard),
    /// Squares that belong to the meaning of a built-in, which it does not.
    Fixed(Bitboard),
    Not(Box<Set>),
    And(Vec<Set>),
    Or(Vec<Set>),
    Step(Step, Box<Set>),
    /// What sliders on the first set attack, where the second set blocks.
    Slide(Lines, Box<[Set; 2]>),
}

impl Set {
    pub const EMPTY: Set = Set::Pieces(PieceSet::NONE);
    const FULL: Set = Set::Pieces(PieceSet::ALL);

    pub fn constant(&self) -> Option<Bitboard> {
        match self {
            Set::Squares(squares) | Set::Fixed(squares) => Some(*squares),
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
            Set::Squares(squares) => Set::Squares(!squares),
            Set::Fixed(squares) => Set::Fixed(!squares),
            Set::Not(set) => *set,
            set => Set::Not(Box::new(set)),
        }
    }

    #[must_use]
    pub fn step(self, step: Step) -> Set {
        if self == Set::EMPTY { self } else { Set::Step(step, Box::new(self)) }
    }

    #[must_use]
    pub fn slide(self, lines: Lines, blockers: Set) -> Set {
        if self == Set::EMPTY { self } else { Set::Slide(lines, Box::new([self, blockers])) }
    }

    /// The same squares, without the parts that the kinds of piece rule out:
    /// `knights & attackers(S)` is `knights & knight_attacks(S)`.
    #[must_use]
    pub fn simplified(&self) -> Set {
        self.among(PieceSet::ALL)
    }

    /// A set that agrees with this one on every square that holds one of `wanted`.
    fn among(&self, wanted: PieceSet) -> Set {
        match self {
            Set::Pieces(kinds) if *kinds & wanted == PieceSet::NONE => Set::EMPTY,
            Set::Pieces(kinds) if *kinds & wanted == wanted => Set::FULL,
            Set::Pieces(_) | Set::Squares(_) | Set::Fixed(_) => self.clone(),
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

    pub fn children(&self) -> &[Set] {
        match self {
            Set::Pieces(_) | Set::Squares(_) | Set::Fixed(_) => &[],
            Set::Not(set) | Set::Step(_, set) => std::slice::from_ref(set),
            Set::And(sets) | Set::Or(sets) => sets,
            Set::Slide(_, sets) => &sets[..],
        }
    }
}

/// A weighted sum of the sizes of sets.
pub type Tally = Vec<(i64, Set)>;
