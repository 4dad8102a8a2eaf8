//! This module computes the distance of each lane's board from one board.
//!
//! For one kind of piece, `moved * (min(a, b) - s) + absent * |a - b|` equals
//! `absent * (a + b) + (moved - 2 * absent) * min(a, b) - moved * s`. The terms with `s` take only three counts together, as
//! there are three costs of a moved piece.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::{Color, Role};

use super::lanes::{Lanes, weighted_count};
use crate::chess::{PIECES, Planes, absent_cost, moved_cost, piece_index};

/// The board from which distances are measured, in the form that the kernel reads.
pub struct TargetCounts {
    planes: [u64; 4],
    counts: [u32; 12],
    /// The sum of `absent * b` over all kinds.
    absent_costs: u32,
    /// Each cost of a moved piece, with the squares of the target's pieces that have it.
    by_moved_cost: [(u32, u64); 3],
}

impl TargetCounts {
    #[inline(always)]
    pub fn new(board: &Planes) -> TargetCounts {
        let counts = PIECES.map(|piece| board.pieces(piece).count() as u32);
        let with_cost_of = |role: Role| {
            let roles = Role::ALL.into_iter().filter(|&other| moved_cost(other) == moved_cost(role));
            (moved_cost(role), roles.fold(0, |squares, role| squares | board.role(role).0))
        };
        TargetCounts {
            planes: board.0,
            counts,
            absent_costs: PIECES
                .iter()
                .zip(counts)
                .map(|(piece, count)| absent_cost(piece.role) * count)
                .sum(),
            by_moved_cost: [Role::Pawn, Role::Knight, Role::King].map(with_cost_of),
        }
    }
}

/// The sums are kept in the low half of each lane, where they may wrap on the way and multiplying is cheap.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn distance<S: Simd>(simd: S, planes: [Lanes<S>; 4], target: &TargetCounts) -> Lanes<S> {
    let [a, b, c, black] = planes;
    let mut sum = Lanes::<S>::splat(simd, target.absent_costs.into()).bitcast::<S::u32s>();
    for role in Role::ALL {
        let [in_a, in_b, in_c, _] = Planes::only(role.of(Color::White), !0).0;
        let of_role = !((a ^ in_a) | (b ^ in_b) | (c ^ in_c));
        for (color, pieces) in [(Color::White, of_role & !black), (Color::Black, of_role & black)] {
            let count = pieces.count_ones().bitcast::<S::u32s>();
            let shared = count.min(target.counts[piece_index(role.of(color))]);
            sum = sum
                + count * absent_cost(role)
                + shared * moved_cost(role).wrapping_sub(2 * absent_cost(role));
        }
    }
    let wanted = target.planes;
    let is_same = !((a ^ wanted[0]) | (b ^ wanted[1]) | (c ^ wanted[2]) | (black ^ wanted[3]));
    for (cost, squares) in target.by_moved_cost {
        sum -= weighted_count::<S>(is_same & squares, cost).bitcast::<S::u32s>();
    }
    sum.bitcast()
}
