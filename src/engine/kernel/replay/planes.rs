//! This module replays move words into columns of bit planes, which give the whole board at each ply.
//!
//! A board is four planes in one 256-bit vector, and a move is one XOR. The kernels need the same plane of several
//! boards in a vector instead, so the boards are transposed four at a time as they are stored. A *slot* is a board's
//! index in the columns.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u64x4};

use super::positions::INPUTS;
use crate::bits::Bits;
use crate::chess::{GameMoves, MoveWord, Planes};
use crate::kernel::Span;

/// Positions are transposed four at a time, so a span starts at a multiple of four.
pub const QUAD: usize = 4;

#[inline(always)]
fn delta<S: Simd>(simd: S, word: MoveWord) -> u64x4<S> {
    u64x4::load_array_ref(simd, &word.delta().0)
}

/// Returns the same board as [`GameMoves::planes_at`], but plays each move as one vector operation.
#[inline(always)]
pub fn board_at<S: Simd>(simd: S, moves: &GameMoves<'_>, ply: usize) -> Planes {
    Planes(*after(simd, u64x4::load_array(simd, moves.start.planes.0), &moves.words[..ply]))
}

#[inline(always)]
fn after<S: Simd>(simd: S, mut board: u64x4<S>, words: &[MoveWord]) -> u64x4<S> {
    let (quads, rest) = words.as_chunks::<QUAD>();
    for &[a, b, c, d] in quads {
        board ^= (delta(simd, a) ^ delta(simd, b)) ^ (delta(simd, c) ^ delta(simd, d));
    }
    for &word in rest {
        board ^= delta(simd, word);
    }
    board
}

/// Stores the boards of those of `slots` that the span has. `first` is its first board.
#[inline(always)]
pub fn replay_to<S: Simd>(
    simd: S,
    span: &Span<'_>,
    first: Planes,
    slots: &Bits,
    planes: &mut [&mut [u64]; INPUTS],
) {
    let (mut board, mut ply) = (u64x4::load_array(simd, first.0), span.first_ply);
    for (word, mask) in Bits::masks(span.slots.clone()) {
        for slot in Bits::ones_of(slots.words()[word] & mask).map(|bit| 64 * word + bit) {
            board = after(simd, board, &span.moves.words[ply..span.ply_at(slot)]);
            ply = span.ply_at(slot);
            planes.iter_mut().zip(*board).for_each(|(column, plane)| column[slot] = plane);
        }
    }
}

/// Stores all the span's boards, of which `first` is the first. It also writes arbitrary values to the slots up to the
/// next multiple of [`QUAD`].
#[inline(always)]
pub fn replay<S: Simd>(simd: S, span: &Span<'_>, first: Planes, planes: &mut [&mut [u64]; INPUTS]) {
    let played = &span.moves.words[span.first_ply..span.plies().end - 1];
    let (quads, rest) = played.as_chunks::<QUAD>();
    let ([a, b, c, d], start, len) = (planes, span.slots.start / QUAD, quads.len());
    let (a, b) = (&mut a.as_chunks_mut().0[start..][..=len], &mut b.as_chunks_mut().0[start..][..=len]);
    let (c, d) = (&mut c.as_chunks_mut().0[start..][..=len], &mut d.as_chunks_mut().0[start..][..=len]);
    let mut board = u64x4::load_array(simd, first.0);
    // Zipped slices need no bounds checks, so all that the loop reads stays in registers. A store whose address has to be
    // loaded again would hold up each later load.
    for ((&words, (a, b)), (c, d)) in
        quads.iter().zip(a.iter_mut().zip(&mut *b)).zip(c.iter_mut().zip(&mut *d))
    {
        board = store_quad(simd, board, words, [a, b, c, d]);
    }
    // The slots past the end are not filled, so any word will do for them.
    let word = |index: usize| {
        let last = played.len().wrapping_sub(1);
        *played.get((played.len() - rest.len() + index).min(last)).unwrap_or(&MoveWord::NONE)
    };
    store_quad(
        simd,
        board,
        [word(0), word(1), word(2), MoveWord::NONE],
        [&mut a[len], &mut b[len], &mut c[len], &mut d[len]],
    );
}

/// Stores `board` and the next three boards, and returns the one after those.
#[inline(always)]
fn store_quad<S: Simd>(
    simd: S,
    board: u64x4<S>,
    words: [MoveWord; QUAD],
    columns: [&mut [u64; QUAD]; INPUTS],
) -> u64x4<S> {
    let second = board ^ delta(simd, words[0]);
    let third = second ^ delta(simd, words[1]);
    let fourth = third ^ delta(simd, words[2]);
    for (column, plane) in columns.into_iter().zip(transpose(simd, [board, second, third, fourth])) {
        plane.store_slice(column);
    }
    fourth ^ delta(simd, words[3])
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
    /// Transposes with eight shuffles. From the portable form the compiler makes twice as many, and slower ones.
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
