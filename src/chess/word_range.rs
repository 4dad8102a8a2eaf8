//! Classes of moves that a comparison or two can tell, many words at a time.

use std::ops::Range;

use shakmaty::{Color, Role};

use super::word::{BLACK_BIT, CAPTURE_SHIFT};
use super::{MoveWord, PieceSet, route};

const ROUTE_BITS: u16 = BLACK_BIT - 1;

/// The words whose bits under `mask` are one of the `len` numbers from `first` on. Those may wrap round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WordRange {
    pub mask: u16,
    pub first: u16,
    pub len: u16,
}

impl WordRange {
    /// Promotions, en passant and castling.
    pub const SPECIAL: WordRange = WordRange::new(ROUTE_BITS, route::SPECIAL);
    /// No pawn moves, nothing is taken, and nobody castles.
    pub const REVERSIBLE: WordRange =
        WordRange::new(!BLACK_BIT, route::plain(Role::Pawn).end..route::SPECIAL.start);

    /// No pawn moves and nothing is taken, so that the board can stand again, if with other rights.
    pub const UNDOABLE: [WordRange; 2] =
        [WordRange::REVERSIBLE, WordRange::new(!BLACK_BIT, route::CASTLING..route::SPECIAL.end)];

    const fn new(mask: u16, numbers: Range<u16>) -> WordRange {
        WordRange { mask, first: numbers.start, len: numbers.end - numbers.start }
    }

    #[inline(always)]
    pub fn contains(self, word: MoveWord) -> bool {
        word.0.wrapping_sub(self.first) & self.mask < self.len
    }

    /// The plain moves of these pieces; and if `special`, all the other moves of any piece.
    pub fn moving(pieces: PieceSet, special: bool) -> Vec<WordRange> {
        let first = if special { vec![WordRange::SPECIAL] } else { Vec::new() };
        WordRange::extended(first, pieces, ROUTE_BITS, |role, _| route::plain(role))
    }

    /// The moves that take one of these pieces.
    pub fn taking(pieces: PieceSet) -> Vec<WordRange> {
        // The colour in a word is the mover's.
        WordRange::extended(Vec::new(), pieces.swap_colors(), !0 << CAPTURE_SHIFT, |role, mask| {
            let step = 1 << mask.trailing_zeros();
            let first = (role as u16) << CAPTURE_SHIFT;
            first..first + step
        })
    }

    /// `numbers` gives a role's range for White, under a mask that has the colour only if it matters.
    fn extended(
        mut ranges: Vec<WordRange>,
        pieces: PieceSet,
        mask: u16,
        numbers: fn(Role, u16) -> Range<u16>,
    ) -> Vec<WordRange> {
        for piece in pieces.pieces() {
            let has_twin = pieces.contains(piece.role.of(!piece.color));
            if has_twin && piece.color == Color::Black {
                continue;
            }
            let mask = if has_twin { mask } else { mask | BLACK_BIT };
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
    /// Whether a position before it can stand again after it.
    #[inline(always)]
    pub fn is_reversible(self) -> bool {
        WordRange::REVERSIBLE.contains(self)
    }

    /// Whether it moves a pawn or takes a piece.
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
