//! A move in SAN or UCI, without an allocation.

use std::fmt;

use shakmaty::{Bitboard, CastlingMode, CastlingSide, File, Position, Role, Square};

use super::reach::{is_clear, origins};
use super::{MoveParts, MoveWord, Planes, State, is_checked};

/// At most seven ASCII letters, and in the last byte their number. That keeps tables of them small.
#[derive(Clone, Copy, Default)]
pub struct MoveText(u64);

impl MoveText {
    const LEN_SHIFT: u32 = 56;

    #[inline(always)]
    fn len(self) -> usize {
        (self.0 >> MoveText::LEN_SHIFT) as usize % 8
    }

    /// What stands in a move cannot be predicted, so there is no branch on `wanted`.
    #[inline(always)]
    fn push_if(&mut self, wanted: bool, letter: u8) {
        let longer = u64::from(letter) << (8 * self.len()) | 1 << MoveText::LEN_SHIFT;
        self.0 = self.0.wrapping_add(longer * u64::from(wanted));
    }

    #[inline(always)]
    fn push_square(&mut self, square: Square) {
        self.push_if(true, b'a' + square.file() as u8);
        self.push_if(true, b'1' + square.rank() as u8);
    }

    /// Eight bytes, and how many of them are its letters.
    #[inline(always)]
    pub fn letters(self) -> ([u8; 8], usize) {
        (self.0.to_le_bytes(), self.len())
    }

    /// Standard algebraic notation of a legal move from `before`, with its `+` or `#` if it has one.
    #[inline(always)]
    pub fn san(before: &Planes, parts: MoveParts, suffix: Option<u8>) -> MoveText {
        let MoveParts { role, from, to, captured, .. } = parts;
        let mut text = MoveText::default();
        if let Some(wing) = parts.wing() {
            let letters: &[u8] = if wing == CastlingSide::KingSide { b"O-O" } else { b"O-O-O" };
            letters.iter().for_each(|&letter| text.push_if(true, letter));
        } else {
            let is_pawn = role == Role::Pawn;
            text.push_if(!is_pawn, letter(role));
            let aligned =
                before.pieces(role.of(parts.color)).without(from) & origins(role.of(parts.color), true, to);
            if aligned.any() & !is_pawn {
                let rivals = rivals(before, parts, aligned);
                let shares_file = (rivals & from.file()).any();
                text.push_if(
                    rivals.any() && (!shares_file || (rivals & from.rank()).any()),
                    b'a' + from.file() as u8,
                );
                text.push_if(shares_file, b'1' + from.rank() as u8);
            }
            text.push_if(is_pawn & captured.is_some(), b'a' + from.file() as u8);
            text.push_if(captured.is_some(), b'x');
            text.push_square(to);
            if let Some(role) = parts.promotion() {
                text.push_if(true, b'=');
                text.push_if(true, letter(role));
            }
        }
        text.with_suffix(suffix)
    }

    #[inline(always)]
    pub(super) fn with_suffix(mut self, suffix: Option<u8>) -> MoveText {
        self.push_if(suffix.is_some(), suffix.unwrap_or(0));
        self
    }

    /// Coordinate notation. Castling from the usual squares in standard chess is `e1g1`, and any other
    /// is the king taking the rook.
    #[inline(always)]
    pub fn uci(parts: MoveParts, mode: CastlingMode) -> MoveText {
        let is_usual = parts.from.file() == File::E && matches!(parts.to.file(), File::A | File::H);
        let mut text = MoveText::default();
        text.push_square(parts.from);
        text.push_square(if parts.wing().is_some() && is_usual && mode.is_standard() {
            parts.target()
        } else {
            parts.to
        });
        if let Some(role) = parts.promotion() {
            text.push_if(true, letter(role).to_ascii_lowercase());
        }
        text
    }
}

#[inline(always)]
fn letter(role: Role) -> u8 {
    b"PNBRQK"[role as usize - 1]
}

/// Those of `aligned`, the mover's twins on a line with its target, that could go there too.
#[inline]
fn rivals(before: &Planes, parts: MoveParts, aligned: Bitboard) -> Bitboard {
    let can_go = |&from: &Square| {
        is_clear(from, parts.to, before.occupied())
            && !is_checked(&(*before ^ *MoveParts { from, ..parts }.word().delta()), parts.color)
    };
    aligned.into_iter().filter(can_go).fold(Bitboard::EMPTY, Bitboard::with)
}

impl fmt::Display for MoveText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letters, len) = self.letters();
        letters.iter().take(len).try_for_each(|&letter| fmt::Write::write_char(f, letter.into()))
    }
}

impl MoveParts {
    pub fn uci(self, mode: CastlingMode) -> String {
        MoveText::uci(self, mode).to_string()
    }
}

impl State {
    /// Standard algebraic notation of a legal move, with its `+` or `#`.
    pub fn san(&self, word: MoveWord) -> String {
        let Some(parts) = word.parts() else {
            return "--".to_owned();
        };
        MoveText::san(&self.planes, parts, self.after(word).check_suffix()).to_string()
    }

    /// Of the move that led here.
    pub fn check_suffix(&self) -> Option<u8> {
        let is_mate = || self.to_chess().is_some_and(|position| position.is_checkmate());
        is_checked(&self.planes, self.turn).then(|| if is_mate() { b'#' } else { b'+' })
    }
}
