//! This module picks out the moves of a game that may be among a large set of moves, each played on a certain board.
//!
//! A search for novelties looks at every move of the corpus, so it cannot afford to replay boards. It keeps only a
//! Zobrist hash, which a move changes by one XOR. Each move has White to move either before it or after it, so only
//! those boards are looked up, and only where one is found are the two moves beside it looked up too. No move of the
//! set is ever missed, but a few others are reported.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Planes, State};
use plyscan_engine::cpu::VectorLevel;

const MOVE_WORDS: usize = 1 << u16::BITS;
/// A word of a Bloom filter serves at most this many moves on average.
const MOVES_PER_WORD: usize = 4;
/// A Bloom filter has at most this many words, because 12 bits of a hash choose the bits within a word.
const MAX_WORDS: usize = 1 << (u32::BITS - 12);
/// Counting the captures of a game pays only if every board of the set has at least this many pieces.
const MANY_PIECES: usize = 14;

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
    let of_move = |word| MoveWord(word).parts().map_or(0, |_| zobrist.hash(MoveWord(word).delta()));
    zobrist.by_move = (0..=u16::MAX).map(of_move).collect();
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

/// A move, with the hash of the board before it if it is White's, or of the board after it if it is Black's.
#[derive(Clone, Copy)]
pub struct HashedMove {
    board: u32,
    word: MoveWord,
}

impl HashedMove {
    /// Hashes each of these moves, which are played in turn from the board `start`.
    pub fn along(start: &Planes, words: &[MoveWord]) -> impl Iterator<Item = HashedMove> {
        let mut hash = ZOBRIST.hash(start);
        words.iter().map(move |&word| {
            let before = hash;
            hash ^= ZOBRIST.by_move[usize::from(word.0)];
            HashedMove { board: if word.color().is_white() { before } else { hash }, word }
        })
    }

    /// Returns one hash of both the board and the move.
    fn hash(self) -> u32 {
        self.board ^ u32::from(self.word.0).wrapping_mul(0x9e37_79b1)
    }
}

/// A blocked Bloom filter, in which a hash sets two bits of one word. The number of words is a power of two.
struct BloomFilter(Vec<u64>);

impl BloomFilter {
    fn new(hashes: impl ExactSizeIterator<Item = u32>) -> BloomFilter {
        let mut words = vec![0; (hashes.len() / MOVES_PER_WORD).next_power_of_two().min(MAX_WORDS)];
        for hash in hashes {
            let (index, [first, second]) = BloomFilter::place(hash, words.len());
            words[index] |= 1 << first | 1 << second;
        }
        BloomFilter(words)
    }

    /// Returns the index of a hash's word in a filter with this many words, and the numbers of its bits in that word.
    #[inline(always)]
    fn place(hash: u32, words: usize) -> (usize, [u32; 2]) {
        ((hash >> 12) as usize & (words - 1), [hash % 64, hash / 64 % 64])
    }

    /// Returns a function that says whether the filter may have a hash.
    #[inline(always)]
    fn tester(&self) -> impl Fn(u32) -> bool {
        let words = &self.0[..];
        move |hash| {
            let (index, [first, second]) = BloomFilter::place(hash, words.len());
            words[index] >> first & words[index] >> second & 1 == 1
        }
    }
}

/// A quick test for the moves of a set. It is small enough to stay in the processor's cache.
pub struct Prefilter {
    boards: BloomFilter,
    moves: BloomFilter,
    /// Pieces never come back, so a game is left once it has fewer than this number.
    fewest_pieces: usize,
    level: VectorLevel,
}

impl Prefilter {
    /// Creates the filter for some moves, none of which is played on a board with fewer than `fewest_pieces`.
    pub fn new(moves: &[HashedMove], fewest_pieces: usize) -> Prefilter {
        Prefilter {
            boards: BloomFilter::new(moves.iter().map(|hashed| hashed.board)),
            moves: BloomFilter::new(moves.iter().map(|hashed| hashed.hash())),
            fewest_pieces,
            level: VectorLevel::best(),
        }
    }

    /// Fills `found` with the ascending indices of those moves of a game that may be in the set.
    #[inline]
    pub fn find(&self, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        found.clear();
        self.level.run(
            #[inline(always)]
            || self.look_up_boards(start, self.with_enough_pieces(start, words), found),
        );
    }

    /// Returns the moves of a game up to the last that may be played on a board with enough pieces.
    #[inline(always)]
    fn with_enough_pieces<'a>(&self, start: &State, words: &'a [MoveWord]) -> &'a [MoveWord] {
        if self.fewest_pieces < MANY_PIECES {
            return words;
        }
        let spare_pieces = start.planes.occupied().count().saturating_sub(self.fewest_pieces);
        let mut captures = words.iter().enumerate().filter(|(_, word)| word.is_capture());
        captures.nth(spare_pieces).map_or(words, |(last, _)| &words[..=last])
    }

    #[inline(always)]
    fn look_up_boards(&self, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        let (zobrist, may_have) = (&*ZOBRIST, self.boards.tester());
        let by_move = &zobrist.by_move[..MOVE_WORDS];
        let mut board = if start.planes == Planes::INITIAL {
            zobrist.at_usual_start
        } else {
            zobrist.hash(&start.planes)
        };
        let mut ply = 0;
        if start.turn.is_black() {
            let Some(first) = words.first() else { return };
            board ^= by_move[usize::from(first.0)];
            ply = 1;
        }
        if may_have(board) {
            self.look_up_moves(board, words, ply, found);
        }
        for [white, black] in words[ply..].as_chunks().0 {
            board ^= by_move[usize::from(white.0)] ^ by_move[usize::from(black.0)];
            ply += 2;
            if may_have(board) {
                self.look_up_moves(board, words, ply, found);
            }
        }
    }

    /// Adds the moves to and from a ply, whose board has this hash, if they may be in the set.
    #[cold]
    #[inline(never)]
    fn look_up_moves(&self, board: u32, words: &[MoveWord], ply: usize, found: &mut Vec<usize>) {
        let (may_have, beside) = (self.moves.tester(), ply.saturating_sub(1)..words.len().min(ply + 1));
        found.extend(beside.filter(|&index| may_have(HashedMove { board, word: words[index] }.hash())));
    }
}
