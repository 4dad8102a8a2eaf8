//! This module implements the time operators on bit sets.
//!
//! Each function takes the slots (positions in a batch) at which its operand holds, and returns those at which the
//! operator holds. It works game by game, so no answer crosses from one game into the next.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::bits::Bits;
use crate::cpu::VectorLevel;
use crate::kernel::Span;
use crate::language::{Comparison, Op};

/// Returns the slots at or after the first of their game at which the operand holds.
pub fn once(holds: &Bits, games: &[Span<'_>]) -> Bits {
    let from_first = |game: &Span<'_>| Some(holds.first_in(game.slots.clone())?..game.slots.end);
    Bits::from_ranges(holds.len(), games.iter().filter_map(from_first))
}

/// Returns the slots after which the operand holds at some later ply of the game.
pub fn later(holds: &Bits, games: &[Span<'_>]) -> Bits {
    let before_last = |game: &Span<'_>| Some(game.slots.start..holds.last_in(game.slots.clone())?);
    Bits::from_ranges(holds.len(), games.iter().filter_map(before_last))
}

/// Returns the slots that end `plies` consecutive plies at which the operand holds. `plies` must be at least 1.
#[inline(always)]
pub fn held(holds: &Bits, plies: usize, games: &[Span<'_>]) -> Bits {
    let (count_in, mut result) = (holds.counter(), Bits::zeros(holds.len()));
    for game in games {
        // Counting is quicker than looking for runs, and rules most games out.
        if count_in(game.slots.clone()) >= plies {
            for run in holds.runs_in(game.slots.clone()) {
                result.fill(run.start.saturating_add(plies - 1)..run.end);
            }
        }
    }
    result
}

/// Returns the slots that come 1 to `plies` plies after one at which the operand holds.
pub fn within(holds: &Bits, plies: usize, games: &[Span<'_>]) -> Bits {
    if plies == 0 {
        return Bits::zeros(holds.len());
    }
    collect(holds, games, |slots| {
        let after = move |run: Range<usize>| run.start + 1..run.end.saturating_add(plies).min(slots.end);
        holds.runs_in(slots.clone()).map(after)
    })
}

/// Returns the slots from which the operand holds until the goal does. In each run of plies at which either holds,
/// those are all up to the last at which the goal holds.
pub fn until(mut holds: Bits, goal: &Bits, games: &[Span<'_>]) -> Bits {
    holds |= goal;
    collect(goal, games, |slots| {
        holds.runs_in(slots).filter_map(|run| Some(run.start..goal.last_in(run)? + 1))
    })
}

/// Returns all slots of each game whose number of slots in `holds` passes `comparison`.
pub fn whole_games(level: VectorLevel, holds: &Bits, games: &[Span<'_>], comparison: Comparison) -> Bits {
    level.run(
        #[inline(always)]
        || {
            let count_in = holds.counter();
            let passing = games.iter().map(
                #[inline(always)]
                |Span { slots, .. }| {
                    let passes = comparison.holds(count_in(slots.clone()) as i64);
                    slots.start..select_unpredictable(passes, slots.end, slots.start)
                },
            );
            Bits::from_ranges(holds.len(), passing)
        },
    )
}

/// Returns all slots of each game that has one of `slots`.
pub fn games_with(level: VectorLevel, slots: &Bits, games: &[Span<'_>]) -> Bits {
    whole_games(level, slots, games, Comparison::new(Op::Greater, 0))
}

/// Returns a set as long as `like`, with the ranges that `ranges` gives for the slots of each game.
fn collect<R: IntoIterator<Item = Range<usize>>>(
    like: &Bits,
    games: &[Span<'_>],
    ranges: impl Fn(Range<usize>) -> R,
) -> Bits {
    let mut result = Bits::zeros(like.len());
    for range in games.iter().flat_map(|game| ranges(game.slots.clone())) {
        result.fill(range);
    }
    result
}
