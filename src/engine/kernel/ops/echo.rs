//! This module evaluates `Echo`, which asks whether an earlier board of the game resembles the current one.
//!
//! A slot is the index of a position in the batch. Two boards are alike if they differ on exactly the given number of
//! squares within an area. Each board is compared with the earlier ones, a vector of them at a time. For identical
//! boards, a hash of the moves first rules out most slots, so that few games are replayed.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::Bitboard;

use super::time;
use crate::bits::Bits;
use crate::chess::WordRange;
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::Positions;
use crate::kernel::replay::positions::{BLOCK, INPUTS};
use crate::kernel::simd::lanes::Lanes;
use crate::kernel::simd::words;
use crate::language::Likeness;

/// The fewest half-moves after which a board can recur, unless one of them is a null move.
const CYCLE: usize = 4;
const HASH_BUCKETS: usize = 1 << 12;

/// Returns the subset of `slots` whose board is like that of a preceding slot of the same game. That slot must be
/// in `earlier`, which has the slots at which the operand of `Echo` holds.
pub fn holds(
    level: VectorLevel,
    likeness: Likeness,
    earlier: &Bits,
    slots: &Bits,
    positions: &mut dyn Positions,
) -> Bits {
    let mut slots = slots.clone();
    if likeness == (Likeness { differences: 0, area: Bitboard::FULL }) {
        slots &= &may_repeat(level, earlier, &slots, positions);
    }
    let starts: Vec<usize> = positions.spans().iter().map(|span| span.slots.start).collect();
    let games = time::games_with(level, &slots, positions.spans());
    let planes = positions.inputs_and_moves(Some(&games), false).0.values();
    dispatch!(level, simd => slots.retain(
        #[inline(always)]
        |slot| {
            let start = starts[starts.partition_point(|&start| start <= slot) - 1];
            has_similar_earlier_board(simd, likeness, planes, earlier, start..slot)
        }
    ));
    slots
}

/// Returns whether some slot in `before` is in `earlier` and has a board like that of the slot `before.end`.
#[inline(always)]
fn has_similar_earlier_board<S: Simd>(
    simd: S,
    likeness: Likeness,
    planes: [&[u64]; INPUTS],
    earlier: &Bits,
    before: Range<usize>,
) -> bool {
    // The search runs backward. The planes are padded to whole blocks, so a vector that starts at a multiple of its
    // length stays in bounds.
    for first in (before.start / Lanes::<S>::LEN * Lanes::<S>::LEN..before.end).step_by(Lanes::<S>::LEN).rev()
    {
        let mut differing = Lanes::<S>::splat(simd, 0);
        for plane in planes {
            differing |=
                Lanes::<S>::from_slice(simd, &plane[first..first + Lanes::<S>::LEN]) ^ plane[before.end];
        }
        let alike =
            (differing & likeness.area.0).count_ones().simd_eq(likeness.differences as u64).to_bitmask();
        if Bits::ones_of(alike).any(|lane| before.contains(&(first + lane)) && earlier.get(first + lane)) {
            return true;
        }
    }
    false
}

/// Returns the slots whose board may equal an earlier one. An equal board can only have occurred since the last capture
/// or pawn move. A hash of what has changed since then rules most slots out, and needs no replay.
fn may_repeat(level: VectorLevel, earlier: &Bits, slots: &Bits, positions: &mut dyn Positions) -> Bits {
    let (spans, last_moves) = positions.spans_and_moves();
    let mut reversible = words::among(level, last_moves, &WordRange::UNDOABLE, slots.len());
    spans.iter().for_each(|span| reversible.set(span.slots.start, false));
    let mut ends_reversible_cycle = reversible.clone();
    for _ in 1..CYCLE {
        ends_reversible_cycle &= &ends_reversible_cycle.shifted(1);
    }
    let mut candidates = ends_reversible_cycle.widened_down(CYCLE);
    // `hash` is the XOR of the hashes of the moves so far, so equal boards within a run of reversible moves have equal
    // hashes. For each hash, `seen_before` holds 1 plus the latest slot of `earlier` that had it, or 0 if none had.
    let (mut seen_before, mut hash, mut run) = ([0u32; HASH_BUCKETS], 0, 0..0);
    level.run(
        #[inline(always)]
        || {
            candidates.retain_words(
                #[inline(always)]
                |block, lanes| {
                    let (moves, is_earlier, mut found) =
                        (&last_moves[block * BLOCK..][..BLOCK], earlier.words()[block], 0);
                    for lane in Bits::ones_of(lanes) {
                        let slot = (block * BLOCK + lane) as u32;
                        run = select_unpredictable(slot == run.end, run.start, slot)..slot + 1;
                        hash ^= moves[lane].quiet_hash();
                        let seen = &mut seen_before[usize::from(hash) % HASH_BUCKETS];
                        found |= u64::from(*seen > run.start) << lane;
                        *seen = select_unpredictable(is_earlier >> lane & 1 == 1, run.end, *seen);
                    }
                    found
                },
            )
        },
    );
    // A null move leaves the board as it is, so it allows any shorter cycle.
    spans
        .iter()
        .filter(|span| span.moves.has_null_move())
        .for_each(|span| candidates.fill(span.slots.clone()));
    candidates
}
