//! This module picks out the plies of a game whose positions may be among a large set.
//!
//! A search for novelties looks at every position of the corpus, so it cannot afford to replay boards. It keeps only a
//! Zobrist hash, which a move changes by one XOR. No position of the set is ever missed, but a few others are reported.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use foldhash::quality::FixedState;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, Planes, State};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::dispatch;

const MOVE_WORDS: usize = 1 << u16::BITS;
/// A word of a Bloom filter serves at most this many hashes on average.
const HASHES_PER_WORD: usize = 2;
/// A hash sets three bits in its word of a Bloom filter. Five bits of the hash, from each of these places on, choose one.
const BIT_CHOICES_AT: [u32; 3] = [0, 5, 27];
/// The bits of a hash from this place on choose its word. In a very large filter they overlap the last choice of a bit.
const WORD_CHOICE_AT: u32 = 10;
const MAX_WORDS: usize = 1 << (u32::BITS - WORD_CHOICE_AT);
/// The hashes of this many plies fill one vector. The pieces of a game are counted after each such run.
const PLIES_AT_A_TIME: usize = 16;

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

/// A blocked Bloom filter, in which a hash sets three bits of one word. The number of words is a power of two.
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
    (hash >> WORD_CHOICE_AT) as usize & (words - 1)
}

#[inline(always)]
fn bits_in_word(hash: u32) -> u32 {
    BIT_CHOICES_AT.iter().fold(0, |bits, at| bits | 1 << ((hash >> at) % u32::BITS))
}

/// Returns whether a Bloom filter may have a hash, given the hash's word of it.
#[inline(always)]
fn has_bits(filter_word: u32, hash: u32) -> bool {
    bits_in_word(hash) & !filter_word == 0
}

/// Does what [`has_bits`] does for a vector of hashes, and returns a bit for each.
#[inline(always)]
fn each_has_bits<S: Simd>(filter_words: u32x16<S>, hashes: u32x16<S>) -> u64 {
    let [a, b, c] = BIT_CHOICES_AT;
    let last = u32::BITS - 1;
    let all_three = (filter_words >> ((hashes >> a) & last))
        & (filter_words >> ((hashes >> b) & last))
        & (filter_words >> ((hashes >> c) & last));
    (all_three & 1).simd_eq(1).to_bitmask()
}

/// Counts the captures in a run of moves. A whole run has a length that the compiler knows, so it takes one vector.
#[inline(always)]
fn captures(words: &[MoveWord]) -> usize {
    let count = |words: &[MoveWord]| words.iter().map(|word| u16::from(word.is_capture())).sum::<u16>();
    match words.first_chunk::<PLIES_AT_A_TIME>() {
        Some(whole_run) => count(whole_run).into(),
        None => count(words).into(),
    }
}

/// A quick test for the positions of a set. It is small enough to stay in the processor's cache.
pub struct Prefilter {
    first: BloomFilter,
    /// This filter is asked only about the hashes that pass the first.
    second: BloomFilter,
    /// The numbers of pieces that the positions of the set may have.
    pieces: RangeInclusive<usize>,
    level: VectorLevel,
}

impl Prefilter {
    /// Creates the filter for some positions, each of which has one of these numbers of pieces.
    pub fn new(hashes: &[BoardHash], pieces: RangeInclusive<usize>) -> Prefilter {
        let (first, second) = rayon::join(
            || BloomFilter::new(hashes.iter().map(|hash| hash.0)),
            || BloomFilter::new(hashes.iter().map(|hash| hash.remixed())),
        );
        Prefilter { first, second, pieces, level: VectorLevel::best() }
    }

    /// Fills `found` with those plies of a game whose positions may be in the set, in ascending order.
    #[inline]
    pub fn find(&self, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        found.clear();
        dispatch!(self.level, simd => self.look_up(simd, start, words, found));
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, start: &State, words: &[MoveWord], found: &mut Vec<usize>) {
        let (by_move, filter_word_of) = (&ZOBRIST.by_move[..MOVE_WORDS], self.first.word_finder());
        let (mut hash, mut pieces) = (BoardHash::new(start).0, start.planes.occupied().count());
        if has_bits(filter_word_of(hash), hash) {
            self.look_again(BoardHash(hash), 0, found);
        }
        let (mut hashes, mut filter_words) = ([0; PLIES_AT_A_TIME], [0; PLIES_AT_A_TIME]);
        for (words, first_ply) in words.chunks(PLIES_AT_A_TIME).zip((1..).step_by(PLIES_AT_A_TIME)) {
            // Pieces never come back.
            if pieces < *self.pieces.start() {
                return;
            }
            pieces = pieces.saturating_sub(captures(words));
            if pieces > *self.pieces.end() {
                words.iter().for_each(|word| hash ^= by_move[usize::from(word.0)]);
                continue;
            }
            // This loop is so short that many of its loads wait for memory at once.
            for ((word, hash_after), filter_word) in words.iter().zip(&mut hashes).zip(&mut filter_words) {
                hash ^= by_move[usize::from(word.0)];
                (*hash_after, *filter_word) = (hash, filter_word_of(hash));
            }
            let passing = each_has_bits(
                u32x16::load_array_ref(simd, &filter_words),
                u32x16::load_array_ref(simd, &hashes),
            );
            for index in Bits::ones_of(passing).take_while(|&index| index < words.len()) {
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

#[cfg(test)]
mod tests {
    use plyscan_engine::testing::{random_games, rng};

    use super::*;

    #[test]
    fn no_position_of_the_set_is_missed_and_most_others_are_dismissed() {
        let games = random_games(&mut rng(1), 60);
        let ranges = [32..=32, 29..=31, 20..=20, 2..=12].into_iter().cycle();
        for (pieces, level) in ranges.zip(VectorLevel::available().into_iter().flat_map(|level| [level; 4])) {
            let is_wanted = |state: &State| pieces.contains(&state.planes.occupied().count());
            let states = || games.iter().flat_map(|game| game.moves().plies()).map(|ply| ply.state);
            let hashes: Vec<BoardHash> =
                states().filter(is_wanted).map(|state| BoardHash::new(&state)).collect();
            let (filter, mut found, mut reported) =
                (Prefilter { level, ..Prefilter::new(&hashes, pieces.clone()) }, Vec::new(), 0);
            for moves in games.iter().map(|game| game.moves()) {
                filter.find(moves.start, moves.words, &mut found);
                reported += found.len();
                for (number, ply) in moves.plies().enumerate() {
                    assert!(!is_wanted(&ply.state) || found.contains(&number));
                }
            }
            assert!(!hashes.is_empty() && reported - hashes.len() < states().count() / 100);
        }
    }
}
