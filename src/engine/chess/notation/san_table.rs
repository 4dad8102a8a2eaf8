//! This module defines a precomputed table of SAN, for writing many moves.
//!
//! The SAN of a move depends on the board only if another piece of the mover's kind might reach the same target. The
//! table tests for that with one mask, and in the common case returns the stored text. The result always equals that of
//! [`MoveText::san`].

use std::sync::LazyLock;

use shakmaty::{Bitboard, Role};

use crate::chess::board::reach::origins;
use crate::chess::{MoveParts, MoveText, MoveWord, Planes};

/// The SAN of every move, indexed by [`MoveWord::quiet_index`].
pub struct SanTable(Vec<SanEntry>);

#[derive(Default)]
#[repr(align(32))]
struct SanEntry {
    /// The text of the move without a capture, and its text with one.
    texts: [MoveText; 2],
    /// The piece code of the mover, or 0 for a word that names no move.
    code: u8,
    /// The squares from which another piece of the mover's kind might reach the target.
    rival_origins: Bitboard,
}

impl SanTable {
    pub fn get() -> &'static SanTable {
        static TABLE: LazyLock<SanTable> = LazyLock::new(|| {
            SanTable(
                (0..MoveWord::QUIET as u16)
                    .map(|word| MoveWord(word).parts().map(SanEntry::new).unwrap_or_default())
                    .collect(),
            )
        });
        &TABLE
    }

    /// Returns the same text as [`MoveText::san`], or `None` for a word that names no move.
    #[inline(always)]
    pub fn san(&self, before: &Planes, word: MoveWord, suffix: Option<u8>) -> Option<MoveText> {
        let entry = &self.0[word.quiet_index()];
        if entry.code == 0 {
            return word.is_null().then(MoveText::null_san);
        } else if (before.with_code(entry.code) & entry.rival_origins).any() {
            return Some(MoveText::san(before, word.parts()?, suffix));
        }
        Some(entry.texts[usize::from(word.is_capture())].with_suffix(suffix))
    }
}

impl SanEntry {
    fn new(quiet: MoveParts) -> SanEntry {
        let mover = quiet.role.of(quiet.color);
        let may_have_rivals = !matches!(quiet.role, Role::Pawn | Role::King);
        SanEntry {
            texts: [None, Some(Role::Pawn)]
                .map(|captured| MoveText::san(&Planes::EMPTY, MoveParts { captured, ..quiet }, None)),
            code: Planes::code(mover),
            rival_origins: if may_have_rivals {
                origins(mover, true, quiet.to).without(quiet.from)
            } else {
                Bitboard::EMPTY
            },
        }
    }
}
