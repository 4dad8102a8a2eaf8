//! This module implements bitboard shifts, fills and attacks on vectors of any width, with one board in each lane.
//!
//! Attacks are computed for whole sets of pieces by shifts, because table look-ups do not vectorise. An unoptimised
//! build does not inline these functions, as it would give each copy its own stack space, which adds up to megabytes.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::Color;

use crate::language::Direction;

const FILE_A: u64 = 0x0101_0101_0101_0101;
const FILE_H: u64 = FILE_A << 7;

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
fn east<S: Simd>(set: Lanes<S>, open: Lanes<S>) -> Lanes<S> {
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
    slide::<S>(set, open, Direction::NORTH)
        | slide::<S>(set, open, Direction::SOUTH)
        | east::<S>(set, open)
        | slide::<S>(set, open, Direction::new(-1, 0))
}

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
    let [stepper, diagonal, straight, black] = planes;
    let (steppers, sliders) = (set & stepper, set & !stepper);
    let pawns = steppers & !(diagonal | straight);
    beside::<S>((pawns & !black) << 8 | (pawns & black) >> 8)
        | knight::<S>(steppers & diagonal)
        | king::<S>(steppers & straight)
        | bishop::<S>(sliders & diagonal, open)
        | rook::<S>(sliders & straight, open)
}

/// Returns the size of each set times `weight`. The product must fit the low half of a lane, where multiplying is
/// cheap.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn weighted_count<S: Simd>(set: Lanes<S>, weight: u32) -> Lanes<S> {
    (set.count_ones().bitcast::<S::u32s>() * weight).bitcast()
}
