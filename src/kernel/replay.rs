//! Move words to columns of bit planes.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*, u64x4};

use super::positions::{BLOCK, Block, BlockColumn};
use super::{Bits, Positions, Span, VectorLevel, facts};
use crate::chess::{MoveWord, Planes, Score, State};
use crate::language::Fact;

/// Positions are transposed four at a time, so a span starts at a multiple of four.
const QUAD: usize = 4;
/// A batch is full from this many slots on: its planes then still fit the first-level cache.
const FULL: usize = 448;

/// A batch of stretches of games.
pub struct Replay<'a> {
    level: VectorLevel,
    /// Never shrinks, so that it is not cleared for each batch.
    blocks: Vec<Block>,
    /// The slots in use, with those between spans.
    len: usize,
    filled: OnceCell<Bits>,
    spans: Vec<Span<'a>>,
    last_moves: OnceCell<Vec<MoveWord>>,
    /// The slot last given to [`Positions::state`], and its state.
    cursor: Cell<Option<(usize, State)>>,
}

impl<'a> Replay<'a> {
    pub fn new(level: VectorLevel) -> Replay<'a> {
        let (filled, last_moves, cursor) = Default::default();
        Replay { level, blocks: Vec::new(), len: 0, filled, spans: Vec::new(), last_moves, cursor }
    }

    pub fn is_full(&self) -> bool {
        self.len >= FULL
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.filled.take();
        self.spans.clear();
        self.last_moves.take();
        self.cursor.set(None);
    }

    /// The spans, with the lifetime of their games.
    pub fn games(&self) -> &[Span<'a>] {
        &self.spans
    }

    /// Adds some plies of a game, at least one. `known` is a ply that is not after them, with its board.
    #[inline(always)]
    pub fn push(&mut self, key: usize, score: Score<'a>, plies: Range<usize>, known: (usize, Planes)) {
        let slots = self.len..self.len + plies.len();
        let padded = slots.end.next_multiple_of(QUAD);
        if self.blocks.len() * BLOCK < padded {
            self.blocks.resize(padded.div_ceil(BLOCK), [BlockColumn::ZERO; 4]);
        }
        self.len = padded;
        let (skipped, played) =
            (&score.words[known.0..plies.start], &score.words[plies.start..plies.end - 1]);
        let blocks = &mut self.blocks[..];
        dispatch!(self.level.level, simd => replay(simd, &known.1, skipped, played, blocks, slots.start));
        self.spans.push(Span { key, score, first_ply: plies.start, slots });
    }
}

/// Plays `skipped`, and stores the board from `slot` on: as it is then, and after each of `played`.
#[inline(always)]
fn replay<S: Simd>(
    simd: S,
    start: &Planes,
    skipped: &[MoveWord],
    played: &[MoveWord],
    blocks: &mut [Block],
    mut slot: usize,
) {
    let mut board = u64x4::load_array_ref(simd, &start.0);
    for word in skipped {
        board ^= u64x4::load_array_ref(simd, &word.delta().0);
    }
    let (quads, rest) = played.as_chunks::<QUAD>();
    for &words in quads {
        board = store_quad(simd, board, words, &mut blocks[slot / BLOCK], slot);
        slot += QUAD;
    }
    // The slots past the end are not filled, so any word will do for them.
    let word = |index: usize| {
        *played
            .get((played.len() - rest.len() + index).min(played.len().wrapping_sub(1)))
            .unwrap_or(&MoveWord::NONE)
    };
    store_quad(simd, board, [word(0), word(1), word(2), MoveWord::NONE], &mut blocks[slot / BLOCK], slot);
}

/// Stores `board` and the next three, and gives the one after those.
#[inline(always)]
fn store_quad<S: Simd>(
    simd: S,
    board: u64x4<S>,
    words: [MoveWord; QUAD],
    block: &mut Block,
    slot: usize,
) -> u64x4<S> {
    let second = board ^ u64x4::load_array_ref(simd, &words[0].delta().0);
    let third = second ^ u64x4::load_array_ref(simd, &words[1].delta().0);
    let fourth = third ^ u64x4::load_array_ref(simd, &words[2].delta().0);
    let [plane0, plane1, plane2, plane3] = transpose(simd, [board, second, third, fourth]);
    let lane = slot % BLOCK / QUAD * QUAD;
    plane0.store_slice(&mut block[0].0[lane..lane + QUAD]);
    plane1.store_slice(&mut block[1].0[lane..lane + QUAD]);
    plane2.store_slice(&mut block[2].0[lane..lane + QUAD]);
    plane3.store_slice(&mut block[3].0[lane..lane + QUAD]);
    fourth ^ u64x4::load_array_ref(simd, &words[3].delta().0)
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [u64x4<S>; 4]) -> [u64x4<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_avx2(avx2, [*a, *b, *c, *d]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let ((odd_low, odd_high), (even_low, even_high)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (odd_low.interleave(even_low), odd_high.interleave(even_high));
    [a, b, c, d]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Eight shuffles. From the portable form the compiler makes twice as many, and slower ones.
    #[inline(always)]
    fn transpose_avx2(avx2: Avx2, rows: [[u64; 4]; 4]) -> [[u64; 4]; 4] {
        use std::arch::x86_64::*;
        let [a, b, c, d]: [__m256i; 4] = bytemuck::cast(rows);
        let (ab_even, ab_odd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
        let (cd_even, cd_odd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
        bytemuck::cast([
            _mm256_permute2x128_si256::<0x20>(ab_even, cd_even),
            _mm256_permute2x128_si256::<0x20>(ab_odd, cd_odd),
            _mm256_permute2x128_si256::<0x31>(ab_even, cd_even),
            _mm256_permute2x128_si256::<0x31>(ab_odd, cd_odd),
        ])
    }
);

impl Positions for Replay<'_> {
    fn blocks(&self) -> &[Block] {
        &self.blocks[..self.len.div_ceil(BLOCK)]
    }

    fn filled(&self) -> &Bits {
        self.filled.get_or_init(|| {
            // A gap ends at a multiple of four, so it lies in one word.
            let mut words = vec![!0u64; self.len.div_ceil(BLOCK)];
            for last in self.spans.iter().map(|span| span.slots.end - 1) {
                words[last / BLOCK] &= !((0b1110 << (last % QUAD) & 0b1111) << (last % BLOCK / QUAD * QUAD));
            }
            Bits::from_words(words, self.len)
        })
    }

    fn spans(&self) -> &[Span<'_>] {
        &self.spans
    }

    fn fact(&self, fact: &Fact) -> Bits {
        let mut holds = Bits::zeros(self.len);
        for span in &self.spans {
            facts::mark(fact, span, &mut holds);
        }
        holds
    }

    fn last_moves(&self) -> &[MoveWord] {
        self.last_moves.get_or_init(|| {
            let mut moves = vec![MoveWord::NONE; self.blocks().len() * BLOCK];
            for span in &self.spans {
                let words = &span.score.words[span.first_ply.saturating_sub(1)..span.plies().end - 1];
                moves[span.slots.end - words.len()..span.slots.end].copy_from_slice(words);
            }
            moves
        })
    }

    fn state(&self, slot: usize) -> State {
        let span = &self.spans[self.spans.partition_point(|span| span.slots.end <= slot)];
        let (ply, state) = match self.cursor.get() {
            Some((earlier, state)) if (span.slots.start..=slot).contains(&earlier) => {
                (span.ply_at(earlier), state)
            }
            _ => (0, *span.score.start),
        };
        let state =
            span.score.words[ply..span.ply_at(slot)].iter().fold(state, |state, &word| state.after(word));
        self.cursor.set(Some((slot, state)));
        state
    }
}
