//! This module defines sets of piece kinds, such as "white knights and bishops".
//!
//! A query names such a set wherever it asks what stands on a square, what moves or what is captured. The empty square
//! is a member like any piece, so the complement of a set is a set too.

use std::ops::{BitAnd, BitOr, Not};

use shakmaty::{Bitboard, Color, Piece, Role};

use crate::chess::{PIECES, Planes};
use crate::error::Invalid;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a list of the letters PNBRQK (white), pnbrqk (black) and . (empty)")]
pub struct NotPieceLetters(String);

impl Invalid for NotPieceLetters {}

/// A set of the thirteen things that a square can hold: a piece, or nothing.
/// Bit `c` stands for the [code](Planes::code) `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PieceSet(u16);

impl PieceSet {
    pub const NONE: PieceSet = PieceSet(0);
    pub const EMPTY_SQUARE: PieceSet = PieceSet(1);
    pub const OCCUPIED: PieceSet = PieceSet(0x7e7e);
    pub const ALL: PieceSet = PieceSet(0x7e7f);

    pub const fn piece(piece: Piece) -> PieceSet {
        PieceSet(1 << Planes::code(piece))
    }

    pub fn side(color: Color) -> PieceSet {
        PieceSet(color.fold_wb(0x007e, 0x7e00))
    }

    pub fn role(role: Role) -> PieceSet {
        Color::ALL.into_iter().map(|color| role.of(color)).collect()
    }

    /// Reads FEN letters, and `.` for the empty square.
    pub fn from_letters(letters: &str) -> Result<PieceSet, NotPieceLetters> {
        let kind = |letter| {
            if letter == '.' {
                Some(PieceSet::EMPTY_SQUARE)
            } else {
                Piece::from_char(letter).map(PieceSet::piece)
            }
        };
        let kinds = letters.chars().try_fold(PieceSet::NONE, |kinds, letter| Some(kinds | kind(letter)?));
        kinds.filter(|&kinds| kinds != PieceSet::NONE).ok_or_else(|| NotPieceLetters(letters.to_owned()))
    }

    /// Returns the squares of a board whose content is in this set.
    #[inline(always)]
    pub fn squares(self, planes: &Planes) -> Bitboard {
        let mut squares = if self.has_empty_square() { !planes.occupied() } else { Bitboard::EMPTY };
        let mut codes = (self & PieceSet::OCCUPIED).0;
        while codes != 0 {
            squares |= planes.with_code(codes.trailing_zeros() as u8);
            codes &= codes - 1;
        }
        squares
    }

    /// Returns the set as a mask in which bit `c` stands for the piece code `c`.
    pub const fn codes(self) -> u16 {
        self.0
    }

    pub fn contains(self, piece: Piece) -> bool {
        self & PieceSet::piece(piece) != PieceSet::NONE
    }

    #[inline]
    pub fn has_empty_square(self) -> bool {
        self & PieceSet::EMPTY_SQUARE != PieceSet::NONE
    }

    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        PIECES.into_iter().filter(move |&piece| self.contains(piece))
    }

    pub fn swap_colors(self) -> PieceSet {
        PieceSet((self & PieceSet::OCCUPIED).0.swap_bytes()) | (self & PieceSet::EMPTY_SQUARE)
    }
}

impl FromIterator<Piece> for PieceSet {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> PieceSet {
        pieces.into_iter().map(PieceSet::piece).fold(PieceSet::NONE, BitOr::bitor)
    }
}

impl BitAnd for PieceSet {
    type Output = PieceSet;

    fn bitand(self, other: PieceSet) -> PieceSet {
        PieceSet(self.0 & other.0)
    }
}

impl BitOr for PieceSet {
    type Output = PieceSet;

    fn bitor(self, other: PieceSet) -> PieceSet {
        PieceSet(self.0 | other.0)
    }
}

impl Not for PieceSet {
    type Output = PieceSet;

    fn not(self) -> PieceSet {
        PieceSet(PieceSet::ALL.0 & !self.0)
    }
}
