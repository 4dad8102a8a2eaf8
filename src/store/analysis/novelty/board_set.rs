//! This module finds the moves of a game that may begin or end at one of a large set of boards.
//!
//! A search for novelties looks at every move of the corpus, so it cannot afford to replay boards. It keeps only a
//! Zobrist hash, which a move changes by one XOR. Each move has White to move either before it or after it, so only
//! those boards are stored and looked up. No move beside a board of the set is ever missed, but others may be reported.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, MoveWord, Planes, State};

const MOVE_WORDS: usize = 1 << u16::BITS;
/// A word of the Bloom filter serves at most this many boards on average.
const BOARDS_PER_WORD: usize = 2;
/// The filter has at most this many words, because 12 bits of a hash choose the bits within a word.
const MAX_WORDS: usize = 1 << (u32::BITS - 12);

/// The random numbers of the Zobrist hash, and what each move does to it.
struct Zobrist {
    /// A number for each square of each plane.
    by_square: [[u32; 64]; 4],
    /// The hash of the change that each move word makes.
    by_move: Vec<u32>,
    at_usual_start: u32,
}

static ZOBRIST: LazyLock<Zobrist> = LazyLock::new(|| {
    let random = |plane: usize, square: usize| FixedState::default().hash_one((plane, square)) as u32;
    let by_square = std::array::from_fn(|plane| std::array::from_fn(|square| random(plane, square)));
    let mut zobrist = Zobrist { by_square, by_move: Vec::new(), at_usual_start: 0 };
    zobrist.by_move = (0..=u16::MAX).map(|word| zobrist.hash(MoveWord(word).delta())).collect();
    zobrist.at_usual_start = zobrist.hash(&Planes::INITIAL);
    zobrist
});

impl Zobrist {
    fn hash(&self, planes: &Planes) -> u32 {
        let mut hash = 0;
        for (plane, numbers) in planes.0.into_iter().zip(&self.by_square) {
            Bits::ones_of(plane).for_each(|square| hash ^= numbers[square]);
        }
        hash
    }
}

/// The hash of a board on which White is to move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BoardHash(u32);

impl BoardHash {
    /// Returns the hash of the board before a move of White, or after a move of Black.
    pub fn beside(before: &State, word: MoveWord) -> BoardHash {
        let planes = if before.turn.is_white() { before.planes } else { before.planes ^ *word.delta() };
        BoardHash(ZOBRIST.hash(&planes))
    }

    /// Returns the index of the hash's word in a filter, and the two bits that it sets there. The number of `words`
    /// must be a power of two.
    #[inline(always)]
    fn place_in_filter(self, words: usize) -> (usize, u64) {
        ((self.0 >> 12) as usize & (words - 1), 1 << (self.0 % 64) | 1 << (self.0 / 64 % 64))
    }
}

/// A set of boards on which White is to move.
pub struct BoardSet {
    hashes: HashSet<BoardHash>,
    /// A blocked Bloom filter of `hashes`, which is small enough to stay in the processor's cache.
    filter: Vec<u64>,
    /// Pieces never come back, so a game is left once it has fewer than this number.
    fewest_pieces: usize,
}

impl BoardSet {
    /// Creates the set for some moves, none of which is played on a board with fewer than `fewest_pieces`.
    pub fn new(hashes: impl Iterator<Item = BoardHash>, fewest_pieces: usize) -> BoardSet {
        let hashes: HashSet<BoardHash> = hashes.collect();
        let mut filter = vec![0; (hashes.len() / BOARDS_PER_WORD).next_power_of_two().min(MAX_WORDS)];
        for hash in &hashes {
            let (index, bits) = hash.place_in_filter(filter.len());
            filter[index] |= bits;
        }
        BoardSet { hashes, filter, fewest_pieces }
    }

    /// Fills `found` with the ascending indices of the game's moves that may be beside a board of the set.
    #[inline]
    pub fn find_moves(&self, game_moves: &GameMoves<'_>, found: &mut Vec<usize>) {
        let (zobrist, start, words) = (&*ZOBRIST, game_moves.start, game_moves.words);
        let by_move = &zobrist.by_move[..MOVE_WORDS];
        let mut hash = if start.planes == Planes::INITIAL {
            zobrist.at_usual_start
        } else {
            zobrist.hash(&start.planes)
        };
        let mut ply = 0;
        if start.turn.is_black() {
            hash ^= by_move[usize::from(game_moves.move_to(1).0)];
            ply = 1;
        }
        let spare_pieces = start.planes.occupied().count().saturating_sub(self.fewest_pieces);
        let mut captures = 0;
        found.clear();
        loop {
            let (index, bits) = BoardHash(hash).place_in_filter(self.filter.len());
            if self.filter[index] & bits == bits {
                self.confirm(BoardHash(hash), ply, words.len(), found);
            }
            let Some(&[white, black]) = words.get(ply..ply + 2) else { return };
            if captures > spare_pieces {
                return;
            }
            hash ^= by_move[usize::from(white.0)] ^ by_move[usize::from(black.0)];
            captures += usize::from(white.is_capture()) + usize::from(black.is_capture());
            ply += 2;
        }
    }

    /// Adds the moves to and from a ply whose board has passed the filter, if the set has its hash. The game has `moves`
    /// moves.
    #[cold]
    fn confirm(&self, hash: BoardHash, ply: usize, moves: usize, found: &mut Vec<usize>) {
        if self.hashes.contains(&hash) {
            found.extend(ply.saturating_sub(1)..moves.min(ply + 1));
        }
    }
}
