//! This module gives moves short keys, which two moves share only if their SAN is the same.
//!
//! Writing a move costs more than all the rest of a tally. The SAN of most moves follows from the move word and the
//! check alone, so their key is looked up. A move is written only if it may be ambiguous or mate.

use std::sync::LazyLock;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, MoveText, MoveWord, PIECES, Planes, origins};
use shakmaty::attacks::between;
use shakmaty::{Bitboard, Role, Square};

use super::numbering::Numbering;
use crate::scan::PlyRange;
use crate::scan::tables::column_builder::{gives_check, san_at};

/// The key of ply 0, to which no move leads.
const NO_MOVE: u64 = 0;
/// The most moves that are keyed at a time. Each has one bit of a mask.
const BLOCK_MOVES: usize = 64;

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
    /// For each piece code, this holds the board with that piece on every square. Another board agrees with it in all
    /// planes just where it has that piece.
    full_boards: [Planes; 16],
    /// The least key that no entry uses.
    first_free_key: u64,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut texts = Numbering::new(u64::BITS, 0);
    let (mut entries, mut first_free_key) = (Vec::new(), 0);
    for word in (0..MoveWord::QUIET as u16).map(MoveWord) {
        let keys = [word, word.taking(Role::Pawn)].map(|word| {
            let text = word.parts().map(|parts| MoveText::san(&Planes::EMPTY, parts, None));
            let text = text.or_else(|| word.is_null().then(MoveText::null_san));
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
    let mut full_boards = [Planes::EMPTY; 16];
    for piece in PIECES {
        full_boards[usize::from(Planes::code(piece))] = Planes::only(piece, Bitboard::FULL.0);
    }
    Table { entries, full_boards, first_free_key }
});

fn packed(text: Option<MoveText>) -> u64 {
    text.map_or(0, |text| u64::from_le_bytes(text.letters().0))
}

/// The maker of the keys for one tally.
pub struct SanKeys {
    /// The numbers of the moves that had to be written.
    written: Numbering,
    /// The board before each move of the current block.
    boards: Box<[Planes; BLOCK_MOVES]>,
    /// For each of those moves, this holds the other pieces of its kind that would reach its target on an empty board.
    rivals: Box<[Bitboard; BLOCK_MOVES]>,
}

impl SanKeys {
    pub fn new() -> SanKeys {
        SanKeys {
            written: Numbering::new(u64::BITS, 0),
            boards: Box::new([Planes::EMPTY; _]),
            rivals: Box::new([Bitboard::EMPTY; _]),
        }
    }

    /// Appends the keys for `ranges`, which are of one game.
    #[inline(always)]
    pub fn append(&mut self, moves: &GameMoves<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
        let (mut board, mut played) = (moves.start.planes, 0);
        for PlyRange { plies, .. } in ranges {
            let (first_ply, end) = (plies.start.max(1), keys.len() + plies.len());
            keys.resize(end, NO_MOVE);
            board ^= MoveWord::total_delta(&moves.words[played..first_ply - 1]);
            played = first_ply - 1;
            for block in keys[end - (plies.end - first_ply)..].chunks_mut(BLOCK_MOVES) {
                board = self.fill(moves, played + 1, board, block);
                played += block.len();
            }
        }
    }

    /// Fills the keys of a block of plies from `first_ply` on, which is not 0. It takes the board before them, and returns
    /// the board after them. Rivals cannot be predicted, so each pass marks the moves for the next without a branch.
    #[inline(always)]
    fn fill(
        &mut self,
        moves: &GameMoves<'_>,
        first_ply: usize,
        first_board: Planes,
        keys: &mut [u64],
    ) -> Planes {
        let (table, words) = (&*TABLE, &moves.words[first_ply - 1..][..keys.len()]);
        let (entries, boards, rivals) =
            (&table.entries[..MoveWord::QUIET], &mut *self.boards, &mut *self.rivals);
        let (mut with_rivals, mut board) = (0, first_board);
        for (offset, (key, word)) in (0..BLOCK_MOVES).zip(keys.iter_mut().zip(words)) {
            let entry = &entries[word.quiet_index()];
            let [a, b, c, d] = (board ^ table.full_boards[usize::from(entry.code % 16)]).0;
            let aligned = entry.rival_origins & !Bitboard(a | b | c | d);
            (boards[offset], rivals[offset]) = (board, aligned);
            with_rivals |= u64::from(aligned.any()) << offset;
            *key = entry.keys[usize::from(word.is_capture())].into();
            board ^= *word.delta();
        }
        add_checks(moves, first_ply, first_board, keys);

        // Only a game's last move can be mate.
        let last_ply = first_ply + words.len() - 1;
        let may_be_mate = last_ply == moves.words.len() && gives_check(moves, last_ply, &board);
        let mut to_write = u64::from(may_be_mate) << (words.len() - 1);
        for offset in Bits::ones_of(with_rivals) {
            let to = entries[words[offset].quiet_index()].to;
            to_write |= u64::from(may_be_ambiguous(&boards[offset], rivals[offset], to)) << offset;
        }
        for offset in Bits::ones_of(to_write) {
            let after = boards[offset] ^ *words[offset].delta();
            let text = san_at(moves, first_ply + offset, [&boards[offset], &after]);
            keys[offset] = table.first_free_key + self.written.number(packed(text));
        }
        board
    }
}

/// Returns false if a move has only one rival, and that one's way to the target is blocked.
#[inline(always)]
fn may_be_ambiguous(before: &Planes, rivals: Bitboard, to: Square) -> bool {
    let first_rival = Square::new(rivals.0.trailing_zeros() % 64);
    let blockers = between(first_rival, to) & before.occupied();
    rivals.count() > usize::from(blockers.any())
}

/// Adds 1 to the key of each move that gives check. The keys are of the plies from `first_ply` on, and `board` is the
/// board before those.
#[inline(always)]
fn add_checks(moves: &GameMoves<'_>, first_ply: usize, mut board: Planes, keys: &mut [u64]) {
    if let Some(checks) = moves.checks {
        for (ply, key) in (first_ply..).zip(keys) {
            *key += u64::from(checks.get(ply - 1));
        }
        return;
    }
    for (ply, key) in (first_ply..).zip(keys) {
        board ^= *moves.move_to(ply).delta();
        *key += u64::from(gives_check(moves, ply, &board));
    }
}
