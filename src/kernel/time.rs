//! Time operators on masks. Each stays within a game.

use std::ops::Range;

use super::{Bits, Span};

pub fn prev(holds: &Bits, games: &[Span<'_>], filled: &Bits) -> Bits {
    let mut result = holds.shifted_up();
    for game in games.iter() {
        result.set(game.slots.start, false);
    }
    result &= filled;
    result
}

pub fn next(holds: &Bits, games: &[Span<'_>], filled: &Bits) -> Bits {
    let mut result = holds.shifted_down();
    for game in games.iter() {
        result.set(game.slots.end - 1, false);
    }
    result &= filled;
    result
}

pub fn once(holds: &Bits, games: &[Span<'_>]) -> Bits {
    collect(holds, games, |slots| holds.first_in(slots.clone()).map(|first| first..slots.end))
}

pub fn later(holds: &Bits, games: &[Span<'_>]) -> Bits {
    collect(holds, games, |slots| holds.last_in(slots.clone()).map(|last| slots.start..last))
}

/// `plies` is at least 1.
pub fn held(holds: &Bits, plies: usize, games: &[Span<'_>]) -> Bits {
    collect(holds, games, |slots| {
        holds.runs_in(slots).map(|run| run.start.saturating_add(plies - 1)..run.end)
    })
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

/// The games for whose slots `test` is true, whole.
pub fn whole_games(like: &Bits, games: &[Span<'_>], test: impl Fn(Range<usize>) -> bool) -> Bits {
    collect(like, games, |slots| test(slots.clone()).then_some(slots))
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
