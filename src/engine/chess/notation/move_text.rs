//! This module writes a move in SAN or UCI without allocating.
//!
//! Exports write millions of moves. No move has more than seven characters in either notation, so a [`MoveText`] holds
//! the text in one `u64` and builds it with few branches.

use std::fmt;

use shakmaty::{Bitboard, CastlingMode, CastlingSide, File, Position, Role, Square};

use crate::chess::board::reach::{is_clear, origins};
use crate::chess::moves::move_word::NULL_MOVE_TEXT;
use crate::chess::{MoveParts, MoveWord, Planes, State, is_checked};

/// The text of a move: at most seven ASCII characters, with their count in the last byte. The packing keeps tables of
/// moves small.
#[derive(Clone, Copy, Default)]
pub struct MoveText(u64);

impl MoveText {
    const LEN_SHIFT: u32 = 56;

    #[inline(always)]
    fn len(self) -> usize {
        (self.0 >> MoveText::LEN_SHIFT) as usize % 8
    }

    /// Appends a character if `wanted`. The parts of a move's text cannot be predicted, so this does not branch.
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

    /// Returns the eight bytes, and the number of leading bytes that are text.
    #[inline(always)]
    pub fn letters(self) -> ([u8; 8], usize) {
        (self.0.to_le_bytes(), self.len())
    }

    /// Writes a legal move from the board `before` in standard algebraic notation. `suffix` is its `+` or `#`, if it
    /// has one.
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
    pub(crate) fn with_suffix(mut self, suffix: Option<u8>) -> MoveText {
        self.push_if(suffix.is_some(), suffix.unwrap_or(0));
        self
    }

    /// Writes a null move in SAN.
    pub fn null_san() -> MoveText {
        MoveText::from_ascii(NULL_MOVE_TEXT)
    }

    fn from_ascii(ascii: &str) -> MoveText {
        let mut text = MoveText::default();
        ascii.bytes().for_each(|letter| text.push_if(true, letter));
        text
    }

    /// Writes any word in coordinate notation, in which a null move is `0000`. Returns `None` for a word that names no
    /// move.
    #[inline(always)]
    pub fn uci_of_word(word: MoveWord, mode: CastlingMode) -> Option<MoveText> {
        match word.parts() {
            Some(parts) => Some(MoveText::uci(parts, mode)),
            None => word.is_null().then(|| MoveText::from_ascii("0000")),
        }
    }

    /// Writes a move in coordinate notation. Castling from the usual squares in standard chess is `e1g1`. Any other
    /// castling is written as the king taking the rook.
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

/// Returns the pieces of `aligned` that could also legally move to the target, and so force disambiguation. `aligned`
/// holds the other pieces of the mover's kind that would reach the target on an empty board.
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
    /// Returns a legal move in standard algebraic notation, with its `+` or `#`. A word that names no move gives `--`.
    pub fn san(&self, word: MoveWord) -> String {
        let Some(parts) = word.parts() else {
            return NULL_MOVE_TEXT.to_owned();
        };
        MoveText::san(&self.planes, parts, self.after(word).check_suffix()).to_string()
    }

    /// Returns the SAN suffix of the move that led to this position: `#` for mate, `+` for check, and otherwise `None`.
    pub fn check_suffix(&self) -> Option<u8> {
        let is_mate = || self.to_chess().is_some_and(|position| position.is_checkmate());
        is_checked(&self.planes, self.turn).then(|| if is_mate() { b'#' } else { b'+' })
    }
}
