//! This module picks out the plies of a game whose positions may be among a large set.
//!
//! A search for novelties looks at every position of the corpus, so it cannot afford to replay boards. It keeps only a
//! Zobrist hash, which a move changes by one XOR. No position of the set is ever missed, but a few others are reported.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Planes, State};
use plyscan_engine::cpu::VectorLevel;

const MOVE_WORDS: usize = 1 << u16::BITS;
/// A word of a Bloom filter serves at most this many hashes on average.
const HASHES_PER_WORD: usize = 2;
/// This many bits of a hash choose its two bits within a word of a Bloom filter. The others choose the word.
const BITS_WITHIN_WORD: u32 = 10;
const MAX_WORDS: usize = 1 << (u32::BITS - BITS_WITHIN_WORD);
/// Counting the captures of a game pays only if every board of the set has at least this many pieces.
const MANY_PIECES: usize = 14;

const PLIES_AT_A_TIME: usize = u32::BITS as usize;
const BLACK_TO_MOVE: u32 = 0x6a09_e667;

/// The random numbers of the Zobrist hash, and what each move does to it.
struct Zobrist {
    /// A number for each square of each plane.
    by_square: [[u32; 64]; 4],
    /// The hash of the change that each move word makes, with the change of the side to move.
    by_move: Vec<u32>,
    at_usual_start: u32,
}

static ZOBRIST: LazyLock<Zobrist> = LazyLock::new(|| {
    let random = |plane: usize, square: usize| FixedState::default().hash_one((plane, square)) as u32;
    let by_square = std::array::from_fn(|plane| std::array::from_fn(|square| random(plane, square)));
    let mut zobrist = Zobrist { by_square, by_move: Vec::new(), at_usual_start: 0 };
    let of_move =
        |word| MoveWord(word).parts().map_or(0, |_| zobrist.hash(MoveWord(word).delta())) ^ BLACK_TO_MOVE;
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

/// The hash of a board and the side to move.
#[derive(Clone, Copy)]
pub struct BoardHash(u32);

impl BoardHash {
    #[inline(always)]
    pub fn new(state: &State) -> BoardHash {
        let board = if state.planes == Planes::INITIAL {
            ZOBRIST.at_usual_start
        } else {
            ZOBRIST.hash(&state.planes)
        };
        BoardHash(board ^ state.turn.fold_wb(0, BLACK_TO_MOVE))
    }

    pub fn after(self, word: MoveWord) -> BoardHash {
        BoardHash(self.0 ^ ZOBRIST.by_move[usize::from(word.0)])
    }

    /// Returns the bits of the hash mixed anew, so that a second filter makes other mistakes than the first.
    fn remixed(self) -> u32 {
        self.0.wrapping_mul(0x9e37_79b1).rotate_left(15)
    }
}

/// A blocked Bloom filter, in which a hash sets two bits of one word. The number of words is a power of two.
struct BloomFilter(Vec<u32>);

impl BloomFilter {
    fn new(hashes: impl ExactSizeIterator<Item = u32>) -> BloomFilter {
        let mut words = vec![0; (hashes.len() / HASHES_PER_WORD).next_power_of_two().min(MAX_WORDS)];
        for hash in hashes {
            let index = word_index(hash, words.len());
            words[index] |= bits_in_word(hash);
        }
        BloomFilter(words)
    }

    /// Returns a function that gives the word of the filter in which a hash has its bits.
    #[inline(always)]
    fn word_finder(&self) -> impl Fn(u32) -> u32 {
        let words = &self.0[..];
        // This lets the compiler leave out the check of each index.
        assert!(!words.is_empty());
        move |hash| words[word_index(hash, words.len())]
    }
}

/// Returns the index of a hash's word in a Bloom filter with this many words.
#[inline(always)]
fn word_index(hash: u32, words: usize) -> usize {
    (hash >> BITS_WITHIN_WORD) as usize & (words - 1)
}

#[inline(always)]
fn bits_in_word(hash: u32) -> u32 {
    1 << (hash % u32::BITS) | 1 << (hash / u32::BITS % u32::BITS)
}

/// Returns whether a Bloom filter may have a hash, given the hash's word of it.
#[inline(always)]
fn has_bits(filter_word: u32, hash: u32) -> bool {
    bits_in_word(hash) & !filter_word == 0
}

/// A quick test for the positions of a set. It is small enough to stay in the processor's cache.
pub struct Prefilter {
    first: BloomFilter,
    /// This filter is asked only about the hashes that pass the first.
    second: BloomFilter,
    /// Pieces never come back, so a game is left once it has fewer than this number.
    fewest_pieces: usize,
    level: VectorLevel,
}

impl Prefilter {
    /// Creates the filter for some positions, none of which has fewer than `fewest_pieces`.
    pub fn new(hashes: &[BoardHash], fewest_pieces: usize) -> Prefilter {
        Prefilter {
            first: BloomFilter::new(hashes.iter().map(|hash| hash.0)),
            second: BloomFilter::new(hashes.iter().map(|hash| hash.remixed())),
            fewest_pieces,
            level: VectorLevel::best(),
        }
    }

    /// Fills `found` with those plies of a game whose positions may be in the set, in ascending order.
    #[inline]
    pub fn find(&self, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        found.clear();
        self.level.run(
            #[inline(always)]
            || self.look_up(start, self.with_enough_pieces(start, words), found),
        );
    }

    /// Returns the moves of a game before the first that leaves too few pieces.
    #[inline(always)]
    fn with_enough_pieces<'a>(&self, start: &State, words: &'a [MoveWord]) -> &'a [MoveWord] {
        if self.fewest_pieces < MANY_PIECES {
            return words;
        }
        let spare_pieces = start.planes.occupied().count().saturating_sub(self.fewest_pieces);
        let mut captures = words.iter().enumerate().filter(|(_, word)| word.is_capture());
        captures.nth(spare_pieces).map_or(words, |(end, _)| &words[..end])
    }

    #[inline(always)]
    fn look_up(&self, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        let (by_move, filter_word_of) = (&ZOBRIST.by_move[..MOVE_WORDS], self.first.word_finder());
        let mut hash = BoardHash::new(start).0;
        if has_bits(filter_word_of(hash), hash) {
            self.look_again(BoardHash(hash), 0, found);
        }
        let (mut hashes, mut filter_words) = ([0; PLIES_AT_A_TIME], [0; PLIES_AT_A_TIME]);
        for (words, first_ply) in words.chunks(PLIES_AT_A_TIME).zip((1..).step_by(PLIES_AT_A_TIME)) {
            // This loop is so short that many of its loads wait for memory at once. The next one runs on vector units.
            for ((word, hash_after), filter_word) in words.iter().zip(&mut hashes).zip(&mut filter_words) {
                hash ^= by_move[usize::from(word.0)];
                (*hash_after, *filter_word) = (hash, filter_word_of(hash));
            }
            let mut passing = 0;
            for index in 0..PLIES_AT_A_TIME {
                passing |= u32::from(has_bits(filter_words[index], hashes[index])) << index;
            }
            for index in Bits::ones_of(passing.into()).take_while(|&index| index < words.len()) {
                self.look_again(BoardHash(hashes[index]), first_ply + index, found);
            }
        }
    }

    #[inline(always)]
    fn look_again(&self, hash: BoardHash, ply: usize, found: &mut Vec<usize>) {
        if has_bits(self.second.word_finder()(hash.remixed()), hash.remixed()) {
            found.push(ply);
        }
    }
}
