//! This module gives moves short keys, which two moves share only if their SAN is the same.
//!
//! Writing a move costs more than all the rest of a tally. The SAN of most moves follows from the move word and the
//! check alone, so their key is looked up. A *rival* is another piece of the mover's kind that would reach the target on an
//! empty board. A move is written only if it may be mate, or has several rivals or one that may be pinned.

use std::sync::LazyLock;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, MoveText, MoveWord, Planes, Special, origins};
use shakmaty::attacks::{between, ray};
use shakmaty::{Bitboard, Role, Square};

use super::numbering::Numbering;
use super::piece_squares::{PieceSquares, PlainMove};
use crate::scan::PlyRange;
use crate::scan::tables::column_builder::{gives_check, san_at};

/// The key of ply 0, to which no move leads.
const NO_MOVE: u64 = 0;
/// The most moves that are keyed at a time.
const BLOCK_MOVES: usize = 64;
/// The number of keys for moves with one true rival. Such a key has three bits after [`MoveWord::quiet_index`]: for a
/// capture, for a rival on the same file, and for a check.
const RIVALLED_KEYS: u64 = 8 * MoveWord::QUIET as u64;

/// What is known of a move without the board.
struct Entry {
    /// The squares on which a rival might stand.
    rival_origins: Bitboard,
    /// The key of the move if it has no rival and gives no check: without a capture, and with one. These are even, and the
    /// next key is that of the same move with check.
    keys: [u16; 2],
    /// This is `None` for castling, a promotion or en passant.
    plain: Option<PlainMove>,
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
        let plain = word.parts().filter(|parts| parts.special == Special::None);
        let rival_origins = match plain.filter(|parts| !matches!(parts.role, Role::Pawn | Role::King)) {
            Some(parts) => origins(parts.role.of(parts.color), true, parts.to).without(parts.from),
            None => Bitboard::EMPTY,
        };
        entries.push(Entry { rival_origins, keys, plain: plain.map(PlainMove::new) });
    }
    Table { entries, first_free_key }
});

fn packed(text: Option<MoveText>) -> u64 {
    text.map_or(0, |text| u64::from_le_bytes(text.letters().0))
}

/// A move that has a rival, with what is needed of the board before it.
#[derive(Clone, Copy, Default)]
struct Rivalled {
    /// The move's offset in its block.
    offset: usize,
    rivals: Bitboard,
    occupied: Bitboard,
    own_king: Bitboard,
}

/// What the rivals of a move do to its SAN.
enum Rivalry {
    /// No rival can go to the target.
    None,
    /// Exactly one can, and stands on this square.
    One(Square),
    /// Only the whole board can tell.
    Unknown,
}

impl Rivalled {
    #[inline(always)]
    fn rivalry(&self, to: Square) -> Rivalry {
        let (Some(rival), Some(king)) = (self.rivals.single_square(), self.own_king.first()) else {
            return Rivalry::Unknown;
        };
        if (between(rival, to) & self.occupied).any() {
            return Rivalry::None;
        }
        // A piece may be pinned if it is the first on a line from its king. It can still move along that line.
        let line = ray(king, rival);
        let may_be_pinned =
            line.any() & !line.contains(to) & (between(king, rival) & self.occupied).is_empty();
        if may_be_pinned { Rivalry::Unknown } else { Rivalry::One(rival) }
    }
}

/// The maker of the keys for one tally.
pub struct SanKeys {
    /// The numbers of the moves that had to be written.
    written: Numbering,
    /// The moves of the current block that have a rival.
    rivalled: Box<[Rivalled; BLOCK_MOVES]>,
}

/// The whole board of a game, which is replayed only as far as it is needed.
struct LazyBoard {
    board: Planes,
    ply: usize,
}

impl LazyBoard {
    /// Returns the board at a ply. It is quick if that is near the last one that was asked for.
    fn at(&mut self, moves: &GameMoves<'_>, ply: usize) -> Planes {
        self.board ^= MoveWord::total_delta(&moves.words[self.ply.min(ply)..self.ply.max(ply)]);
        self.ply = ply;
        self.board
    }
}

impl SanKeys {
    pub fn new() -> SanKeys {
        SanKeys { written: Numbering::new(u64::BITS, 0), rivalled: Box::new([Rivalled::default(); _]) }
    }

    /// Appends the keys for `ranges`, which are of one game.
    #[inline(always)]
    pub fn append(&mut self, moves: &GameMoves<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
        let mut board = LazyBoard { board: moves.start.planes, ply: 0 };
        for PlyRange { plies, .. } in ranges {
            let (mut ply, end) = (plies.start.max(1), keys.len() + plies.len());
            keys.resize(end, NO_MOVE);
            let mut squares = PieceSquares::new(&board.at(moves, ply - 1));
            for block in keys[end - (plies.end - ply)..].chunks_mut(BLOCK_MOVES) {
                let rivalled = self.look_up(&moves.words[ply - 1..], &mut squares, block);
                add_checks(moves, ply, &mut board, block);
                self.correct(moves, ply, rivalled, &mut board, block);
                ply += block.len();
            }
        }
    }

    /// Plays a move for each of `keys`, and gives it its key for the case of no rival and no check. Returns the number of
    /// the moves that have a rival.
    #[inline(always)]
    fn look_up(&mut self, words: &[MoveWord], squares: &mut PieceSquares, keys: &mut [u64]) -> usize {
        let (entries, rivalled, mut count) = (&TABLE.entries[..MoveWord::QUIET], &mut *self.rivalled, 0);
        for (offset, (key, &word)) in keys.iter_mut().zip(words).enumerate() {
            let entry = &entries[word.quiet_index()];
            *key = entry.keys[usize::from(word.is_capture())].into();
            let Some(plain) = entry.plain else {
                squares.play_special(word);
                continue;
            };
            // Rivals cannot be predicted. So every move is recorded, and only one with a rival keeps its place.
            let rivals = squares.like_mover(plain) & entry.rival_origins;
            let (occupied, own_king) = (squares.occupied(), squares.king_of_mover(plain));
            rivalled[count % BLOCK_MOVES] = Rivalled { offset, rivals, occupied, own_king };
            count += usize::from(rivals.any());
            squares.play(plain, word);
        }
        count
    }

    /// Corrects the keys of the first `rivalled` recorded moves, and that of a mate. The keys are of the plies from
    /// `first_ply` on.
    #[inline(always)]
    fn correct(
        &mut self,
        moves: &GameMoves<'_>,
        first_ply: usize,
        rivalled: usize,
        board: &mut LazyBoard,
        keys: &mut [u64],
    ) {
        let table = &*TABLE;
        // Only a game's last move can be mate.
        let last = keys.len() - 1;
        let mut to_write = u64::from(first_ply + last == moves.words.len() && keys[last] % 2 == 1) << last;
        for recorded in &self.rivalled[..rivalled] {
            let (word, key) = (moves.words[first_ply - 1 + recorded.offset], &mut keys[recorded.offset]);
            let Some(PlainMove { from, to, .. }) = table.entries[word.quiet_index()].plain else { continue };
            match recorded.rivalry(to) {
                Rivalry::None => {}
                Rivalry::One(rival) => {
                    let flags = [word.is_capture(), rival.file() == from.file(), *key % 2 == 1];
                    let number = flags
                        .iter()
                        .fold(word.quiet_index() as u64, |bits, &flag| 2 * bits + u64::from(flag));
                    *key = table.first_free_key + number;
                }
                Rivalry::Unknown => to_write |= 1 << recorded.offset,
            }
        }
        for offset in Bits::ones_of(to_write) {
            let ply = first_ply + offset;
            let text = san_at(moves, ply, [&board.at(moves, ply - 1), &board.at(moves, ply)]);
            keys[offset] = table.first_free_key + RIVALLED_KEYS + self.written.number(packed(text));
        }
    }
}

/// Adds 1 to the key of each move that gives check. The keys are of the plies from `first_ply` on.
#[inline(always)]
fn add_checks(moves: &GameMoves<'_>, first_ply: usize, board: &mut LazyBoard, keys: &mut [u64]) {
    if let Some(checks) = moves.checks {
        let bits = Bits::word_at(checks.bits, checks.first + first_ply - 1);
        keys.iter_mut().enumerate().for_each(|(offset, key)| *key += bits >> (offset % 64) & 1);
        return;
    }
    for (ply, key) in (first_ply..).zip(keys) {
        *key += u64::from(gives_check(moves, ply, &board.at(moves, ply)));
    }
}
