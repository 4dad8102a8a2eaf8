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
use plyscan_engine::chess::{GameMoves, MoveWord, Planes};
use plyscan_engine::cpu::VectorLevel;

const MOVE_WORDS: usize = 1 << u16::BITS;
/// A word of the Bloom filter serves at most this many boards on average.
const BOARDS_PER_WORD: usize = 2;
/// The filter has at most this many words, because 12 bits of a hash choose the bits within a word.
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

/// The hash of a board on which White is to move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BoardHash(u32);

impl BoardHash {
    /// Returns a hash for each of these moves, which are played in turn from the board `start`. It is that of the board
    /// before a move of White, and that of the board after a move of Black.
    pub fn beside_moves(start: &Planes, words: &[MoveWord]) -> impl Iterator<Item = BoardHash> {
        let mut hash = ZOBRIST.hash(start);
        words.iter().map(move |word| {
            let before = hash;
            hash ^= ZOBRIST.by_move[usize::from(word.0)];
            BoardHash(if word.color().is_white() { before } else { hash })
        })
    }

    /// Returns the index of the hash's word in a filter. The filter's last index must be one less than a power of two.
    #[inline(always)]
    fn word_in_filter(self, last_index: usize) -> usize {
        (self.0 >> 12) as usize & last_index
    }

    /// Returns the numbers of the two bits that the hash sets in its word of a filter.
    #[inline(always)]
    fn bits_in_word(self) -> [u32; 2] {
        [self.0 % 64, self.0 / 64 % 64]
    }
}

/// A set of boards on which White is to move.
pub struct BoardSet {
    /// The hashes with which the set was created.
    hashes: HashSet<BoardHash>,
    /// A blocked Bloom filter of the hashes that are still wanted. It is small enough to stay in the processor's cache.
    filter: Vec<u64>,
    /// Pieces never come back, so a game is left once it has fewer than this number.
    fewest_pieces: usize,
    level: VectorLevel,
}

impl BoardSet {
    /// Creates the set for some moves, none of which is played on a board with fewer than `fewest_pieces`.
    pub fn new(hashes: impl Iterator<Item = BoardHash> + Clone, fewest_pieces: usize) -> BoardSet {
        let (distinct, level) = (hashes.clone().collect(), VectorLevel::best());
        let mut set = BoardSet { hashes: distinct, filter: Vec::new(), fewest_pieces, level };
        set.narrow_to(hashes);
        set
    }

    /// Stops looking for the boards of the set that are not among these.
    pub fn narrow_to(&mut self, hashes: impl Iterator<Item = BoardHash>) {
        let words = (self.hashes.len() / BOARDS_PER_WORD).next_power_of_two().min(MAX_WORDS);
        self.filter = vec![0; words];
        for hash in hashes {
            let [first, second] = hash.bits_in_word();
            self.filter[hash.word_in_filter(words - 1)] |= 1 << first | 1 << second;
        }
    }

    /// Returns the moves of a game up to the last that may be played on a board with enough pieces.
    #[inline(always)]
    fn moves_with_enough_pieces<'a>(&self, game_moves: &GameMoves<'a>) -> &'a [MoveWord] {
        let words = game_moves.words;
        if self.fewest_pieces < MANY_PIECES {
            return words;
        }
        let spare_pieces = game_moves.start.planes.occupied().count().saturating_sub(self.fewest_pieces);
        let mut captures = words.iter().enumerate().filter(|(_, word)| word.is_capture());
        captures.nth(spare_pieces).map_or(words, |(last, _)| &words[..=last])
    }

    /// Fills `found` with the ascending indices of the game's moves that may be beside a board of the set.
    #[inline]
    pub fn find_moves(&self, game_moves: &GameMoves<'_>, found: &mut Vec<usize>) {
        found.clear();
        self.level.run(
            #[inline(always)]
            || self.add_moves(game_moves, found),
        );
    }

    #[inline(always)]
    fn add_moves(&self, game_moves: &GameMoves<'_>, found: &mut Vec<usize>) {
        let (zobrist, start, words) =
            (&*ZOBRIST, game_moves.start, self.moves_with_enough_pieces(game_moves));
        let (by_move, filter) = (&zobrist.by_move[..MOVE_WORDS], &self.filter[..]);
        let Some(last_index) = filter.len().checked_sub(1) else { return };
        let mut look_up = |hash: BoardHash, ply: usize| {
            let (word, [first, second]) = (filter[hash.word_in_filter(last_index)], hash.bits_in_word());
            if word >> first & word >> second & 1 == 1 {
                self.confirm(hash, ply, words.len(), found);
            }
        };
        let mut hash = if start.planes == Planes::INITIAL {
            zobrist.at_usual_start
        } else {
            zobrist.hash(&start.planes)
        };
        let mut ply = 0;
        if start.turn.is_black() {
            let Some(first) = words.first() else { return };
            hash ^= by_move[usize::from(first.0)];
            ply = 1;
        }
        look_up(BoardHash(hash), ply);
        for [white, black] in words[ply..].as_chunks().0 {
            hash ^= by_move[usize::from(white.0)] ^ by_move[usize::from(black.0)];
            ply += 2;
            look_up(BoardHash(hash), ply);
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
