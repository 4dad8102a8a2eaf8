//! This module gives moves short keys, which two moves share only if their SAN is the same.
//!
//! Writing a move costs more than all the rest of a tally. The SAN of most moves follows from the move word and the
//! check alone, so their key is looked up. A move is written only if it may be ambiguous or mate.

use std::sync::LazyLock;

use plyscan_engine::chess::{MoveText, MoveWord, Planes, origins};
use shakmaty::attacks::between;
use shakmaty::{Bitboard, Role, Square};

use super::numbering::Numbering;
use crate::columns::PlyRows;
use crate::scan::PlyRange;
use crate::scan::tables::column_builder::{gives_check, san_at};

/// The key of ply 0, to which no move leads.
const NO_MOVE: u64 = 0;

/// What is known of a move without the board.
struct Entry {
    /// The squares from which another piece of the mover's kind might reach the target.
    rival_origins: Bitboard,
    /// The key of the move if it has no rival and gives no check: without a capture, and with one. The next key is that
    /// of the same move with check.
    keys: [u16; 2],
    /// The piece code of the mover.
    code: u8,
    to: Square,
}

struct Table {
    /// The entries, indexed by [`MoveWord::quiet_index`].
    entries: Vec<Entry>,
    /// The least key that no entry uses.
    first_free_key: u64,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut texts = Numbering::new(u64::BITS, 0);
    let (mut entries, mut first_free_key) = (Vec::new(), 0);
    for word in (0..MoveWord::QUIET as u16).map(MoveWord) {
        let keys = [word, word.taking(Role::Pawn)].map(|word| {
            let text = word.parts().map(|parts| MoveText::san(&Planes::EMPTY, parts, None));
            let key = 2 * (texts.number(packed(text)) + 1);
            first_free_key = first_free_key.max(key + 2);
            key as u16
        });
        let mut entry = Entry { rival_origins: Bitboard::EMPTY, keys, code: 0, to: Square::A1 };
        if let Some(parts) = word.parts().filter(|parts| !matches!(parts.role, Role::Pawn | Role::King)) {
            let mover = parts.role.of(parts.color);
            let rival_origins = origins(mover, true, parts.to).without(parts.from);
            entry = Entry { rival_origins, keys, code: Planes::code(mover), to: parts.to };
        }
        entries.push(entry);
    }
    Table { entries, first_free_key }
});

fn packed(text: Option<MoveText>) -> u64 {
    text.map_or(0, |text| u64::from_le_bytes(text.letters().0))
}

impl Entry {
    /// Returns false if no other piece of the mover's kind can reach the target. It does not branch, as a rival that is
    /// blocked is common and cannot be predicted.
    #[inline(always)]
    fn may_be_ambiguous(&self, before: &Planes) -> bool {
        let rivals = before.with_code(self.code) & self.rival_origins;
        let first_rival = Square::new(rivals.0.trailing_zeros() % 64);
        let blockers = between(first_rival, self.to) & before.occupied();
        rivals.count() > usize::from(blockers.any())
    }
}

/// The maker of the keys for one tally.
pub struct SanKeys {
    /// The numbers of the moves that had to be written.
    written: Numbering,
}

impl SanKeys {
    pub fn new() -> SanKeys {
        SanKeys { written: Numbering::new(u64::BITS, 0) }
    }

    /// Appends the keys for `ranges`, which are of the game of `rows`.
    #[inline(always)]
    pub fn append(&mut self, rows: &mut PlyRows<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
        let (moves, first) = (rows.moves, rows.plies.start);
        let (boards, table) = (rows.boards(), &*TABLE);
        for PlyRange { plies, .. } in ranges {
            let start = keys.len();
            keys.resize(start + plies.len(), NO_MOVE);
            let keys = &mut keys[start..];
            for ply in plies.start.max(1)..plies.end {
                let (word, boards) = (moves.words[ply - 1], [&boards[ply - first], &boards[ply - first + 1]]);
                let entry = &table.entries[word.quiet_index()];
                let is_check = gives_check(&moves, ply, boards[1]);
                let may_be_mate = ply == moves.words.len() && is_check;
                keys[ply - plies.start] = if may_be_mate || entry.may_be_ambiguous(boards[0]) {
                    table.first_free_key + self.written.number(packed(san_at(&moves, ply, boards)))
                } else {
                    u64::from(entry.keys[usize::from(word.is_capture())]) + u64::from(is_check)
                };
            }
        }
    }
}
