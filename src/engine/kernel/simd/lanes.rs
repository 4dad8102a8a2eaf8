//! This module implements bitboard shifts, fills and attacks on vectors of any width, with one board in each lane.
//!
//! Attacks are computed for whole sets of pieces by shifts, because table look-ups do not vectorise. An unoptimised
//! build does not inline these functions, as it would give each copy its own stack space, which adds up to megabytes.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::Color;

use crate::language::Direction;

pub const FILE_A: u64 = 0x0101_0101_0101_0101;
pub const FILE_H: u64 = FILE_A << 7;

/// A vector with one bitboard in each lane.
pub type Lanes<S> = <S as Simd>::u64s;

/// Returns the squares that a step in this direction can reach without wrapping round the board.
#[cfg_attr(not(debug_assertions), inline(always))]
const fn reachable(direction: Direction) -> u64 {
    match direction.files {
        0 => !0,
        1.. => !FILE_A,
        _ => !FILE_H,
    }
}

/// Shifts the set by `steps` steps, and lets it wrap round the board's edge. One of the two shifts is by zero.
#[cfg_attr(not(debug_assertions), inline(always))]
fn wrapping_shift<S: Simd>(set: Lanes<S>, direction: Direction, steps: i32) -> Lanes<S> {
    let offset = (i32::from(direction.ranks) * 8 + i32::from(direction.files)) * steps;
    (set << offset.max(0) as u32) >> (-offset).max(0) as u32
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn shift<S: Simd>(set: Lanes<S>, direction: Direction) -> Lanes<S> {
    wrapping_shift::<S>(set, direction, 1) & reachable(direction)
}

/// Returns what the sliders in `set` attack in one direction: a Kogge-Stone fill through `open`, and one step more.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn slide<S: Simd>(mut set: Lanes<S>, open: Lanes<S>, direction: Direction) -> Lanes<S> {
    let mut open = open & reachable(direction);
    set |= open & wrapping_shift::<S>(set, direction, 1);
    open &= wrapping_shift::<S>(open, direction, 1);
    set |= open & wrapping_shift::<S>(set, direction, 2);
    open &= wrapping_shift::<S>(open, direction, 2);
    set |= open & wrapping_shift::<S>(set, direction, 4);
    shift::<S>(set, direction)
}

/// Returns what the sliders in `set` attack toward the h-file. The borrow of a subtraction within each rank does the
/// fill.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn east<S: Simd>(set: Lanes<S>, open: Lanes<S>) -> Lanes<S> {
    let blockers = (set | !open).bitcast::<S::u8s>();
    let set = set.bitcast::<S::u8s>();
    ((blockers - set - set) ^ blockers).bitcast()
}

/// Returns the squares beyond the set in `direction`, which is north or south.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ahead<S: Simd>(set: Lanes<S>, direction: Direction) -> Lanes<S> {
    let set = set | wrapping_shift::<S>(set, direction, 4);
    let set = set | wrapping_shift::<S>(set, direction, 2);
    wrapping_shift::<S>(set | wrapping_shift::<S>(set, direction, 1), direction, 1)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn files<S: Simd>(set: Lanes<S>) -> Lanes<S> {
    let set = set | (set >> 32) | (set << 32);
    let set = set | (set >> 16) | (set << 16);
    set | (set >> 8) | (set << 8)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn beside<S: Simd>(set: Lanes<S>) -> Lanes<S> {
    ((set << 1) & !FILE_A) | ((set >> 1) & !FILE_H)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn knight<S: Simd>(set: Lanes<S>) -> Lanes<S> {
    let one = beside::<S>(set);
    let two = ((set << 2) & !(FILE_A | FILE_A << 1)) | ((set >> 2) & !(FILE_H | FILE_H >> 1));
    (one << 16) | (one >> 16) | (two << 8) | (two >> 8)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn king<S: Simd>(set: Lanes<S>) -> Lanes<S> {
    let sides = beside::<S>(set);
    let row = sides | set;
    sides | (row << 8) | (row >> 8)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn rook<S: Simd>(set: Lanes<S>, open: Lanes<S>) -> Lanes<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = set.token().level().as_avx512() {
        return Lanes::<S>::from_slice(set.token(), &rook_gfni(avx512, set.as_slice(), open.as_slice()));
    }
    slide::<S>(set, open, Direction::NORTH)
        | slide::<S>(set, open, Direction::SOUTH)
        | east::<S>(set, open)
        | slide::<S>(set, open, Direction::new(-1, 0))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Computes all four directions as [`east`] does. GFNI mirrors or transposes a board in one instruction.
    #[inline(always)]
    fn rook_gfni(avx512: Avx512, set: &[u64], open: &[u64]) -> [u64; 8] {
        use std::arch::x86_64::*;

        use fearless_simd::u64x8;
        let (set, open) = (u64x8::from_slice(avx512, set), u64x8::from_slice(avx512, open));
        let (set, blockers): (__m512i, __m512i) = (set.into(), (set | !open).into());
        let east =
            |set, blockers| _mm512_xor_si512(_mm512_sub_epi8(blockers, _mm512_add_epi8(set, set)), blockers);
        let (diagonal, antidiagonal) =
            (_mm512_set1_epi64(0x8040_2010_0804_0201u64 as i64), _mm512_set1_epi64(0x0102_0408_1020_4080));
        let mirrored = |board| _mm512_gf2p8affine_epi64_epi8::<0>(board, diagonal);
        let along_ranks = |set, blockers| {
            _mm512_or_si512(east(set, blockers), mirrored(east(mirrored(set), mirrored(blockers))))
        };
        // This reflects the board in the diagonal from a8 to h1, which turns files into ranks.
        let transposed = |board| _mm512_gf2p8affine_epi64_epi8::<0>(antidiagonal, board);
        let along_files = transposed(along_ranks(transposed(set), transposed(blockers)));
        *u64x8::simd_from(avx512, _mm512_or_si512(along_ranks(set, blockers), along_files))
    }
);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn bishop<S: Simd>(set: Lanes<S>, open: Lanes<S>) -> Lanes<S> {
    slide::<S>(set, open, Direction::new(1, 1))
        | slide::<S>(set, open, Direction::new(-1, 1))
        | slide::<S>(set, open, Direction::new(1, -1))
        | slide::<S>(set, open, Direction::new(-1, -1))
}

/// Returns the squares that the pieces of one side attack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn attacks<S: Simd>(color: Color, planes: [Lanes<S>; 4], open: Lanes<S>) -> Lanes<S> {
    let [stepper, diagonal, straight, black] = planes;
    let ours = black ^ color.fold_wb(!0, 0);
    let (steppers, sliders) = (ours & stepper, ours & !stepper);
    let beside_pawns = beside::<S>(steppers & !(diagonal | straight));
    let by_pawns = if color.is_white() { beside_pawns << 8 } else { beside_pawns >> 8 };
    by_pawns
        | knight::<S>(steppers & diagonal)
        | king::<S>(steppers & straight)
        | bishop::<S>(sliders & diagonal, open)
        | rook::<S>(sliders & straight, open)
}

/// Returns the squares that the pieces on `set`, of either side, attack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn attacks_from<S: Simd>(set: Lanes<S>, planes: [Lanes<S>; 4], open: Lanes<S>) -> Lanes<S> {
    let [stepper, diagonal, straight, _] = planes;
    let sliders = set & !stepper;
    steps_from::<S>(set, planes) | bishop::<S>(sliders & diagonal, open) | rook::<S>(sliders & straight, open)
}

/// Returns the squares that the pawns, knights and kings on `set`, of either side, attack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn steps_from<S: Simd>(set: Lanes<S>, planes: [Lanes<S>; 4]) -> Lanes<S> {
    let [stepper, diagonal, straight, black] = planes;
    let steppers = set & stepper;
    let pawns = steppers & !(diagonal | straight);
    beside::<S>((pawns & !black) << 8 | (pawns & black) >> 8)
        | knight::<S>(steppers & diagonal)
        | king::<S>(steppers & straight)
}

/// Returns the size of each set times `weight`. The product must fit the low half of a lane, where multiplying is
/// cheap.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn weighted_count<S: Simd>(set: Lanes<S>, weight: u32) -> Lanes<S> {
    (set.count_ones().bitcast::<S::u32s>() * weight).bitcast()
}
