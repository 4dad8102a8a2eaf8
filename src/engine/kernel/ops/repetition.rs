//! This module finds the plies at which a position has occurred a given number of times.
//!
//! All occurrences of a position lie within one run of reversible moves, so only long runs are examined. A cheap hash
//! of the moves rules out most of those, and the rest are replayed and compared exactly, with castling and en passant
//! rights.

use std::ops::Range;

use foldhash::HashMap;
use shakmaty::{Bitboard, Square};

use crate::bits::Bits;
use crate::chess::{MoveWord, Planes};
use crate::kernel::Span;

/// The fewest half-moves after which a position can recur.
const CYCLE: usize = 4;
/// The longest run, in half-moves, that the filter on bits tests for. It does not tell longer runs apart.
const LONG_RUN: usize = 8;
const HASH_BITS: u32 = 10;

/// Returns the slots whose position has occurred at least `times` times. `reversible` has the slots to which a
/// reversible move led.
pub fn holds(times: usize, reversible: Bits, spans: &[Span<'_>]) -> Bits {
    if times <= 1 {
        return Bits::ones(reversible.len());
    }
    let least = (times - 1).saturating_mul(CYCLE).min(LONG_RUN);
    let mut late_in_run = reversible;
    for _ in 1..least {
        late_in_run &= &late_in_run.shifted(1);
    }
    // `reversible` does not cover the moves before a span, so a span's first slots are always candidates.
    for span in spans.iter().filter(|span| span.first_ply > 0) {
        late_in_run.fill(span.slots_of(0..span.first_ply + least));
    }
    let mut holds = Bits::zeros(late_in_run.len());
    let mut counter = BoardCounter { counts: [0; _], used: Vec::new() };
    for span in spans {
        if span.moves.has_null_move() {
            mark_with_null_moves(times, span, &mut holds);
            continue;
        }
        let mut end = span.slots.end;
        while let Some(slot) = late_in_run.last_in(span.slots.start..end) {
            let last = span.ply_at(slot);
            let run_len =
                span.moves.words[..last].iter().rev().take_while(|word| word.is_reversible()).count();
            if counter.may_reach(times, &span.moves.words[last - run_len..last]) {
                mark(times, span, last - run_len..last + 1, &mut holds);
            }
            end = span.slots_of(0..last - run_len).end;
        }
    }
    holds
}

/// Does what [`holds`] does for one game that has null moves, across which a position can recur too.
#[cold]
fn mark_with_null_moves(times: usize, span: &Span<'_>, holds: &mut Bits) {
    let mut counts: HashMap<_, usize> = HashMap::default();
    for (ply, position) in span.moves.plies_in(0..span.plies().end).enumerate() {
        let count = counts.entry(position.state.repetition_key()).or_default();
        *count += 1;
        if *count >= times {
            holds.fill(span.slots_of(ply..ply + 1));
        }
    }
}

/// A counter of boards, keyed by a hash of how they differ from the first board of their run. It needs no replay of the
/// game up to that run.
struct BoardCounter {
    counts: [u16; 1 << HASH_BITS],
    used: Vec<u16>,
}

impl BoardCounter {
    /// Returns false only if no board occurs `times` times before, between and after these moves.
    fn may_reach(&mut self, times: usize, words: &[MoveWord]) -> bool {
        let mut hash = 0;
        self.used.clear();
        self.used.push(0);
        self.used.extend(words.iter().map(|word| {
            hash ^= word.quiet_hash();
            hash % (1 << HASH_BITS)
        }));
        let mut most = 0;
        for &hash in &self.used {
            let count = &mut self.counts[usize::from(hash)];
            *count = count.saturating_add(1);
            most = most.max(*count);
        }
        self.used.iter().for_each(|&hash| self.counts[usize::from(hash)] = 0);
        usize::from(most) >= times
    }
}

/// The parts of a position that the rule of repetition compares, except the side to move.
#[derive(PartialEq)]
struct Repeatable {
    planes: Planes,
    castling: Bitboard,
    en_passant: Option<Square>,
}

/// Sets the slots of those `plies` whose position has occurred at least `times` times. `plies` must begin at the start
/// of a run of reversible moves.
fn mark(times: usize, span: &Span<'_>, plies: Range<usize>, holds: &mut Bits) {
    let Some(mut state) = span.moves.state_at(plies.start) else { return };
    // This lists each position with the number of its occurrences so far. Only every second one is compared, so the
    // same side is to move.
    let mut seen: Vec<(Repeatable, usize)> = Vec::with_capacity(plies.len());
    for ply in plies {
        let position =
            Repeatable { planes: state.planes, castling: state.castling, en_passant: state.en_passant() };
        let earlier = seen.iter().rev().skip(CYCLE - 1).step_by(2).find(|(earlier, _)| *earlier == position);
        let count = earlier.map_or(1, |(_, count)| count + 1);
        seen.push((position, count));
        if count >= times {
            holds.fill(span.slots_of(ply..ply + 1));
        }
        state.play(span.moves.words.get(ply).copied().unwrap_or(MoveWord::NONE));
    }
}
