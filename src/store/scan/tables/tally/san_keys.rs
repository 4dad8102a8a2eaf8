//! This module gives moves short keys, which two moves share only if their SAN is the same.
//!
//! Writing a move costs more than all the rest of a tally. The SAN of most moves follows from the move word and the
//! check alone, so their key is looked up. A move is written only if it may be ambiguous or mate.

use std::sync::LazyLock;

use plyscan_engine::chess::{GameMoves, MoveText, MoveWord, PIECES, Planes, origins};
use shakmaty::attacks::between;
use shakmaty::{Bitboard, Role, Square};

use super::numbering::Numbering;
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

/// A move that may have to be written.
#[derive(Clone, Copy)]
struct Doubtful {
    before: Planes,
    /// The other pieces of the mover's kind that would reach the target on an empty board.
    rivals: Bitboard,
    ply: usize,
}

impl Doubtful {
    /// Returns false if there is only one rival, and its way to the target is blocked.
    #[inline(always)]
    fn may_be_ambiguous(&self, to: Square) -> bool {
        let first_rival = Square::new(self.rivals.0.trailing_zeros() % 64);
        let blockers = between(first_rival, to) & self.before.occupied();
        self.rivals.count() > usize::from(blockers.any())
    }
}

/// The maker of the keys for one tally.
pub struct SanKeys {
    /// The numbers of the moves that had to be written.
    written: Numbering,
    /// A reusable buffer for the doubtful moves of one range.
    doubtful: Vec<Doubtful>,
}

impl SanKeys {
    pub fn new() -> SanKeys {
        SanKeys { written: Numbering::new(u64::BITS, 0), doubtful: Vec::new() }
    }

    /// Appends the keys for `ranges`, which are of one game.
    #[inline(always)]
    pub fn append(&mut self, moves: &GameMoves<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
        let (mut board, mut played) = (moves.start.planes, 0);
        for PlyRange { plies, .. } in ranges {
            let (first_ply, end) = (plies.start.max(1), keys.len() + plies.len());
            keys.resize(end, NO_MOVE);
            board ^= MoveWord::total_delta(&moves.words[played..first_ply - 1]);
            played = plies.end - 1;
            board = self.fill(moves, first_ply, board, &mut keys[end - (plies.end - first_ply)..]);
        }
    }

    /// Fills `keys` for the plies from `first_ply` on, which is not 0. It takes the board before them, and returns the
    /// board after them. Rivals cannot be predicted, so each pass collects the moves for the next without a branch.
    #[inline(always)]
    fn fill(
        &mut self,
        moves: &GameMoves<'_>,
        first_ply: usize,
        first_board: Planes,
        keys: &mut [u64],
    ) -> Planes {
        let (table, words) = (&*TABLE, &moves.words[first_ply - 1..][..keys.len()]);
        let entries = &table.entries[..MoveWord::QUIET];
        if self.doubtful.len() < keys.len() {
            self.doubtful
                .resize(keys.len(), Doubtful { before: Planes::EMPTY, rivals: Bitboard::EMPTY, ply: 0 });
        }
        let (doubtful, mut with_rivals, mut board) = (&mut self.doubtful[..], 0, first_board);
        for (offset, (key, word)) in keys.iter_mut().zip(words).enumerate() {
            let entry = &entries[word.quiet_index()];
            let [a, b, c, d] = (board ^ table.full_boards[usize::from(entry.code % 16)]).0;
            let rivals = entry.rival_origins & !Bitboard(a | b | c | d);
            doubtful[with_rivals] = Doubtful { before: board, rivals, ply: first_ply + offset };
            with_rivals += usize::from(rivals.any());
            *key = entry.keys[usize::from(word.is_capture())].into();
            board ^= *word.delta();
        }
        add_checks(moves, first_ply, first_board, keys);

        let mut ambiguous = 0;
        for index in 0..with_rivals {
            let candidate = doubtful[index];
            doubtful[ambiguous] = candidate;
            ambiguous += usize::from(
                candidate.may_be_ambiguous(entries[moves.move_to(candidate.ply).quiet_index()].to),
            );
        }
        let mut written_key = |ply: usize, before: Planes| {
            let text = san_at(moves, ply, [&before, &(before ^ *moves.move_to(ply).delta())]);
            table.first_free_key + self.written.number(packed(text))
        };
        for &Doubtful { before, ply, .. } in &doubtful[..ambiguous] {
            keys[ply - first_ply] = written_key(ply, before);
        }
        // Only a game's last move can be mate.
        let last_ply = first_ply + words.len() - 1;
        if let Some(word) = words.last()
            && last_ply == moves.words.len()
            && gives_check(moves, last_ply, &board)
        {
            keys[last_ply - first_ply] = written_key(last_ply, board ^ *word.delta());
        }
        board
    }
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
