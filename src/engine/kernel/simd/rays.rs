//! This module computes the attacks of a single slider in each lane, without filling the board.
//!
//! A ray that starts on a1 is shifted to the slider's square, and a subtraction cuts it off behind its lowest blocker. That
//! serves the four directions in which the numbers of the squares rise. The other four do the same on the board with its
//! bits reversed.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::lanes::{self, FILE_A, FILE_H, Lanes};

const NORTH: u64 = FILE_A << 8;
const NORTH_EAST: u64 = 0x8040_2010_0804_0200;
/// From a1, this ray wraps round the edge at once. A shift to any other file moves it onto the board.
const NORTH_WEST: u64 = 0x0002_0408_1020_4080;

/// At most one square in each lane, and the squares that a slider on it can pass.
#[derive(Clone, Copy)]
pub struct Slider<S: Simd> {
    set: Lanes<S>,
    /// The number of the square. It is arbitrary if the set is empty.
    square: Lanes<S>,
    open: Lanes<S>,
}

impl<S: Simd> Slider<S> {
    /// Vectors of two lanes have no quick way to shift each lane by its own count, so they use fills.
    const USES_RAYS: bool = Lanes::<S>::LEN > 2;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(set: Lanes<S>, open: Lanes<S>) -> Slider<S> {
        Slider { set, square: (set - 1).count_ones() & 63, open }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reversed(self) -> Slider<S> {
        Slider { set: self.set.reverse_bits(), square: self.square ^ 63, open: self.open.reverse_bits() }
    }

    /// Returns the squares of a ray up to its first blocker. The squares of `edges` block it too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn along(self, ray: u64, edges: u64) -> Lanes<S> {
        let ray = Lanes::<S>::splat(self.set.token(), ray) << self.square;
        let blockers = ray & (!self.open | edges);
        ray & (blockers ^ (blockers - 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rising_diagonals(self) -> Lanes<S> {
        // A ray that starts on an edge and wraps round it ends on the other edge, where it is masked out.
        self.along(NORTH_EAST, FILE_A | FILE_H) & !FILE_A | self.along(NORTH_WEST, FILE_A | FILE_H) & !FILE_H
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rising_lines(self) -> Lanes<S> {
        self.along(NORTH, 0) | lanes::east::<S>(self.set, self.open)
    }

    /// Returns the squares that a bishop would attack, in the lanes in which the slider stands on one of `squares`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bishop(self, squares: Lanes<S>) -> Lanes<S> {
        let set = self.set & squares;
        if !Self::USES_RAYS {
            return lanes::bishop::<S>(set, self.open);
        }
        set.simd_eq(0)
            .select(set, self.rising_diagonals() | self.reversed().rising_diagonals().reverse_bits())
    }

    /// Returns the squares that a rook would attack, in the lanes in which the slider stands on one of `squares`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rook(self, squares: Lanes<S>) -> Lanes<S> {
        let set = self.set & squares;
        if !Self::USES_RAYS {
            return lanes::rook::<S>(set, self.open);
        }
        set.simd_eq(0).select(set, self.rising_lines() | self.reversed().rising_lines().reverse_bits())
    }
}

/// Returns the squares that the piece on the one square of `set` attacks, or none if `set` is empty.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn attacks_from<S: Simd>(set: Lanes<S>, planes: [Lanes<S>; 4], open: Lanes<S>) -> Lanes<S> {
    let ([stepper, diagonal, straight, _], slider) = (planes, Slider::<S>::new(set, open));
    lanes::steps_from::<S>(set, planes)
        | slider.bishop(diagonal & !stepper)
        | slider.rook(straight & !stepper)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use shakmaty::{Bitboard, Square, attacks};

    use super::*;
    use crate::cpu::VectorLevel;
    use crate::dispatch;
    use crate::testing::rng;

    /// Returns the attacks of a bishop and of a rook by rays, and then those of a rook by the kernel for any set.
    #[inline(always)]
    fn slides<S: Simd>(simd: S, set: u64, occupied: u64) -> [u64; 3] {
        let (set, open) = (Lanes::<S>::splat(simd, set), Lanes::<S>::splat(simd, !occupied));
        let slider = Slider::<S>::new(set, open);
        [slider.bishop(set)[0], slider.rook(set)[0], lanes::rook::<S>(set, open)[0]]
    }

    #[test]
    fn a_slider_on_any_square_attacks_what_shakmaty_says_at_every_level() {
        let mut rng = rng(1);
        for level in VectorLevel::available() {
            for square in Square::ALL.repeat(20) {
                let (set, occupied) = (Bitboard::from(square).0, rng.random::<u64>() & rng.random::<u64>());
                let bishop = attacks::bishop_attacks(square, Bitboard(occupied)).0;
                let rook = attacks::rook_attacks(square, Bitboard(occupied)).0;
                assert_eq!(
                    dispatch!(level, simd => slides(simd, set, occupied)),
                    [bishop, rook, rook],
                    "{square}"
                );
                assert_eq!(dispatch!(level, simd => slides(simd, 0, occupied)), [0; 3]);
            }
        }
    }
}
