//! Repeated positions. They lie within one run of reversible moves, so only long runs are looked at.

use std::ops::Range;

use shakmaty::{Bitboard, Square};

use super::{Bits, Span};
use crate::chess::{MoveWord, Planes};

/// A position stands again after four moves at the earliest.
const CYCLE: usize = 4;
/// Longer runs are not told apart by their bits.
const LONG_RUN: usize = 8;
const HASH_BITS: u32 = 10;

/// The slots whose position has stood `times` times. `reversible` is of the moves that led to them.
pub fn holds(times: usize, reversible: Bits, spans: &[Span<'_>]) -> Bits {
    if times <= 1 {
        return Bits::ones(reversible.len());
    }
    let least = (times - 1).saturating_mul(CYCLE).min(LONG_RUN);
    let mut late_in_run = reversible;
    for _ in 1..least {
        late_in_run &= &late_in_run.shifted(1);
    }
    // The moves before a span are not among the bits.
    for span in spans.iter().filter(|span| span.first_ply > 0) {
        late_in_run.fill(span.slots_of(0..span.first_ply + least));
    }
    let mut holds = Bits::zeros(late_in_run.len());
    let mut counter = BoardCounter { counts: [0; _], used: Vec::new() };
    for span in spans {
        let mut end = span.slots.end;
        while let Some(slot) = late_in_run.last_in(span.slots.start..end) {
            let last = span.ply_at(slot);
            let moves = span.score.words[..last].iter().rev().take_while(|word| word.is_reversible()).count();
            if counter.may_reach(times, &span.score.words[last - moves..last]) {
                mark(times, span, last - moves..last + 1, &mut holds);
            }
            end = span.slots_of(0..last - moves).end;
        }
    }
    holds
}

/// Counts boards by a hash of how they differ from the first of their run, which needs no replay up to it.
struct BoardCounter {
    counts: [u16; 1 << HASH_BITS],
    used: Vec<u16>,
}

impl BoardCounter {
    /// False only if no board stands `times` times before, between and after these moves.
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

/// What the rule of repetition compares, but for the side to move.
#[derive(PartialEq)]
struct Repeatable {
    planes: Planes,
    castling: Bitboard,
    en_passant: Option<Square>,
}

/// `plies` begin with their run.
fn mark(times: usize, span: &Span<'_>, plies: Range<usize>, holds: &mut Bits) {
    let Some(mut state) = span.score.state_at(plies.start) else { return };
    // Each position, and how often it had stood by then. Only every second one is compared, so the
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
        state.play(span.score.words.get(ply).copied().unwrap_or(MoveWord::NONE));
    }
}
