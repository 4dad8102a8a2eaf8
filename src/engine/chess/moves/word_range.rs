//! This module defines classes of moves as ranges of move words.
//!
//! The words are numbered so that the plain moves of one role are consecutive, as are the captures of one role. A plain
//! move is any but a promotion, en passant or castling. So a [`WordRange`] tests a class with a subtraction, a mask and
//! a comparison, which vectorize over many words and need no table.

use std::ops::Range;

use shakmaty::{Color, Role};

use super::move_word::{BLACK_BIT, CAPTURE_SHIFT};
use super::route;
use crate::chess::{MoveWord, PieceSet};

const ROUTE_BITS: u16 = BLACK_BIT - 1;

/// The set of words whose bits under `mask` are one of the `len` numbers from `first` on. The numbers may wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WordRange {
    pub mask: u16,
    pub first: u16,
    pub len: u16,
}

impl WordRange {
    /// The promotions, en passant captures and castling moves.
    pub const SPECIAL: WordRange = WordRange::new(ROUTE_BITS, route::SPECIAL);
    /// The moves that are not pawn moves, captures or castling.
    pub const REVERSIBLE: WordRange =
        WordRange::new(!BLACK_BIT, route::plain(Role::Pawn).end..route::SPECIAL.start);

    /// The moves that are neither pawn moves nor captures. After such a move an earlier board can recur, though perhaps
    /// with other castling rights.
    pub const UNDOABLE: [WordRange; 2] =
        [WordRange::REVERSIBLE, WordRange::new(!BLACK_BIT, route::CASTLING..route::SPECIAL.end)];

    /// The captures and the promotions.
    pub const CHANGING_MATERIAL: [WordRange; 2] = [
        WordRange::new(!0 << CAPTURE_SHIFT, 1 << CAPTURE_SHIFT..(Role::King as u16) << CAPTURE_SHIFT),
        WordRange::new(ROUTE_BITS, route::PROMOTIONS..route::EN_PASSANT),
    ];

    const fn new(mask: u16, numbers: Range<u16>) -> WordRange {
        WordRange { mask, first: numbers.start, len: numbers.end - numbers.start }
    }

    #[inline(always)]
    pub fn contains(self, word: MoveWord) -> bool {
        word.0.wrapping_sub(self.first) & self.mask < self.len
    }

    /// Returns ranges for the plain moves of these pieces. If `special` is set, they also hold the promotions, en
    /// passant and castling of any piece.
    pub fn moving(pieces: PieceSet, special: bool) -> Vec<WordRange> {
        let first = if special { vec![WordRange::SPECIAL] } else { Vec::new() };
        WordRange::extended(first, pieces, ROUTE_BITS, |role, _| route::plain(role))
    }

    /// Returns ranges for the moves that capture one of these pieces.
    pub fn taking(pieces: PieceSet) -> Vec<WordRange> {
        // The colour in a word is the mover's.
        WordRange::extended(Vec::new(), pieces.swap_colors(), !0 << CAPTURE_SHIFT, |role, mask| {
            let step = 1 << mask.trailing_zeros();
            let first = (role as u16) << CAPTURE_SHIFT;
            first..first + step
        })
    }

    /// Appends a range for each of the pieces to `ranges`, and merges adjacent ones. `numbers` gives a role's range for
    /// White. Its mask includes the colour bit only if the set has the role in just one colour.
    fn extended(
        mut ranges: Vec<WordRange>,
        pieces: PieceSet,
        mask: u16,
        numbers: fn(Role, u16) -> Range<u16>,
    ) -> Vec<WordRange> {
        for piece in pieces.pieces() {
            let has_both_colors = pieces.contains(piece.role.of(!piece.color));
            if has_both_colors && piece.color == Color::Black {
                continue;
            }
            let mask = if has_both_colors { mask } else { mask | BLACK_BIT };
            let mut range = WordRange::new(mask, numbers(piece.role, mask));
            range.first |= piece.color.fold_wb(0, BLACK_BIT);
            match ranges.last_mut() {
                Some(last) if last.mask == mask && (last.first + last.len) & mask == range.first => {
                    last.len += range.len
                }
                _ => ranges.push(range),
            }
        }
        ranges
    }
}

impl MoveWord {
    /// Returns whether the move is not a pawn move, a capture or castling. Only then can a position before it recur
    /// after it.
    #[inline(always)]
    pub fn is_reversible(self) -> bool {
        WordRange::REVERSIBLE.contains(self)
    }

    /// Returns whether the move resets the half-move clock, as a pawn move or a capture does.
    #[inline(always)]
    pub fn resets_clock(self) -> bool {
        !self.is_reversible() & !self.is_castling()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Special;

    #[test]
    fn ranges_hold_exactly_their_moves() {
        let moves: Vec<_> = (0..=u16::MAX).filter_map(|word| MoveWord(word).parts()).collect();
        for letters in ["P", "p", "Pp", "NBnb", "Kq", "PNBRQK", "PNBRQKpnbrqk", "PpNrRk"] {
            let pieces = PieceSet::from_letters(letters).unwrap();
            let (moving, taking) = (WordRange::moving(pieces, false), WordRange::taking(pieces));
            let with_special = WordRange::moving(pieces, true);
            for parts in &moves {
                let is_in = |ranges: &[WordRange]| ranges.iter().any(|range| range.contains(parts.word()));
                let is_plain = parts.special == Special::None;
                assert_eq!(is_in(&moving), is_plain && pieces.contains(parts.role.of(parts.color)));
                assert_eq!(
                    is_in(&taking),
                    parts.captured.is_some_and(|role| pieces.contains(role.of(!parts.color)))
                );
                assert_eq!(is_in(&with_special), !is_plain || is_in(&moving));
                assert_eq!(
                    parts.word().is_reversible(),
                    is_plain && parts.role != Role::Pawn && parts.captured.is_none()
                );
            }
        }
    }
}
