//! SAN for many moves. Unless the mover has a twin on a line with its target, the word alone gives the text.

use std::sync::LazyLock;

use shakmaty::{Bitboard, Role};

use super::reach::origins;
use super::{MoveParts, MoveText, MoveWord, Planes};

/// For each move, but for what it takes.
pub struct SanTable(Vec<Spellings>);

#[derive(Default)]
#[repr(align(32))]
struct Spellings {
    /// Without a capture, and with one.
    texts: [MoveText; 2],
    /// Of the mover; 0 for a word that names no move.
    code: u8,
    /// From where another piece of its kind might reach the target.
    twins: Bitboard,
}

impl SanTable {
    pub fn get() -> &'static SanTable {
        static TABLE: LazyLock<SanTable> = LazyLock::new(|| {
            SanTable(
                (0..MoveWord::QUIET as u16)
                    .map(|word| MoveWord(word).parts().map(Spellings::of).unwrap_or_default())
                    .collect(),
            )
        });
        &TABLE
    }

    /// Like [`MoveText::san`]. `None` for a word that names no move.
    #[inline(always)]
    pub fn san(&self, before: &Planes, word: MoveWord, suffix: Option<u8>) -> Option<MoveText> {
        let spellings = &self.0[word.quiet_index()];
        if spellings.code == 0 {
            return None;
        } else if (before.with_code(spellings.code) & spellings.twins).any() {
            return Some(MoveText::san(before, word.parts()?, suffix));
        }
        Some(spellings.texts[usize::from(word.is_capture())].with_suffix(suffix))
    }
}

impl Spellings {
    fn of(quiet: MoveParts) -> Spellings {
        let mover = quiet.role.of(quiet.color);
        let may_have_rivals = !matches!(quiet.role, Role::Pawn | Role::King);
        Spellings {
            texts: [None, Some(Role::Pawn)]
                .map(|captured| MoveText::san(&Planes::EMPTY, MoveParts { captured, ..quiet }, None)),
            code: Planes::code(mover),
            twins: if may_have_rivals {
                origins(mover, true, quiet.to).without(quiet.from)
            } else {
                Bitboard::EMPTY
            },
        }
    }
}
