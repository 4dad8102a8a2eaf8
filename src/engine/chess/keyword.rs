//! This module defines names for the values of small enums.
//!
//! An enum lists its values and their names once, in [`Keyword::ALL`]. Parsing, printing and numbering all derive from
//! that list, so they cannot disagree.

/// A small enum whose values have names in queries and tables.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Every value with its name. Where the enum is stored, the order is part of the format.
    const ALL: &[(Self, &str)];

    fn index(self) -> usize {
        Self::ALL.iter().position(|&(value, _)| value == self).unwrap_or(0)
    }

    fn from_index(index: usize) -> Option<Self> {
        Self::ALL.get(index).map(|&(value, _)| value)
    }

    fn name(self) -> &'static str {
        Self::ALL[self.index()].1
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|&(_, name)| name)
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|&(value, _)| value)
    }
}

impl Keyword for shakmaty::Color {
    const ALL: &[(Self, &str)] = &[(Self::White, "white"), (Self::Black, "black")];
}

impl Keyword for shakmaty::CastlingSide {
    const ALL: &[(Self, &str)] = &[(Self::KingSide, "kingside"), (Self::QueenSide, "queenside")];
}
