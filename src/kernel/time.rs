//! Time operators on masks. Each stays within a game.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Bits, Span, VectorLevel};
use crate::language::{Comparison, Op};

pub fn once(holds: &Bits, games: &[Span<'_>]) -> Bits {
    let from_first = |game: &Span<'_>| Some(holds.first_in(game.slots.clone())?..game.slots.end);
    Bits::from_ranges(holds.len(), games.iter().filter_map(from_first))
}

pub fn later(holds: &Bits, games: &[Span<'_>]) -> Bits {
    let before_last = |game: &Span<'_>| Some(game.slots.start..holds.last_in(game.slots.clone())?);
    Bits::from_ranges(holds.len(), games.iter().filter_map(before_last))
}

/// `plies` is at least 1.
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

pub fn within(holds: &Bits, plies: usize, games: &[Span<'_>]) -> Bits {
    if plies == 0 {
        return Bits::zeros(holds.len());
    }
    collect(holds, games, |slots| {
        let after = move |run: Range<usize>| run.start + 1..run.end.saturating_add(plies).min(slots.end);
        holds.runs_in(slots.clone()).map(after)
    })
}

/// In a run of plies at which either holds, all up to the last at which the goal does.
pub fn until(mut holds: Bits, goal: &Bits, games: &[Span<'_>]) -> Bits {
    holds |= goal;
    collect(goal, games, |slots| {
        holds.runs_in(slots).filter_map(|run| Some(run.start..goal.last_in(run)? + 1))
    })
}

/// The games, whole, whose number of plies at which it holds passes `comparison`.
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

/// All slots of each game that has one of `slots`.
pub fn games_with(level: VectorLevel, slots: &Bits, games: &[Span<'_>]) -> Bits {
    whole_games(level, slots, games, Comparison::new(Op::Greater, 0))
}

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
