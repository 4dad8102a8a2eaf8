//! This module computes the time that each move took from the clock readings.
//!
//! The difference of two readings is not enough, as a clock also gains increments and the time of new periods, and may
//! have a delay. [`Timing`] corrects for these by the game's time control. Where the time of a move cannot be known,
//! the result has no value rather than a guess.

use shakmaty::Position;

use crate::chess::{GameMoves, Schedule};

/// What a game's tags say of its clocks.
#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    /// No time control is given.
    Unstated,
    /// A time control is given, but it cannot explain the clocks, as with days for each move.
    Opaque,
    Scheduled(Schedule),
    /// A game played on Lichess. In a tournament, a player may go berserk.
    Lichess {
        seconds: f64,
        increment: f64,
        may_berserk: bool,
    },
}

/// A clock may gain time that the tags do not announce, at the end of a period or from an arbiter.
/// If it does so more often than this, it has an increment that they do not give.
const UNEXPLAINED_GAINS: usize = 2;

/// One move of a player, with its time.
#[derive(Clone, Copy)]
struct Turn {
    ply: usize,
    /// The time in milliseconds, or `None` if it is unknown. It starts as what the clock lost, and the corrections turn
    /// it into what the move took.
    spent: Option<i64>,
}

impl Turn {
    fn add(&mut self, seconds: f64) {
        self.spent = self.spent.map(|spent| spent.saturating_add((seconds * 1000.0).round() as i64));
    }

    fn gains(&self) -> bool {
        self.spent.is_some_and(|spent| spent < 0)
    }
}

impl Timing {
    /// Returns, for each ply, the seconds that the move to it took, or `None` where that cannot be known.
    pub fn seconds_spent(&self, game: GameMoves<'_>) -> Vec<Option<f64>> {
        let mut sides = [1, 2].map(|first_ply| turns(game, first_ply));
        let mut is_explained = true;
        for turns in &mut sides {
            is_explained &= match self {
                Timing::Unstated => !turns.iter().any(Turn::gains),
                Timing::Opaque => false,
                Timing::Scheduled(schedule) => {
                    add_scheduled_time(schedule, turns);
                    add_delay(schedule.delay, turns);
                    turns.iter().filter(|turn| turn.gains()).count() <= UNEXPLAINED_GAINS
                }
                &Timing::Lichess { seconds, increment, may_berserk } => {
                    match lichess_increment(game, turns, seconds, increment, may_berserk) {
                        Some(increment) => add_lichess_time(game, increment, turns),
                        None => turns.clear(),
                    }
                    true
                }
            };
        }
        let mut spent = vec![None; game.positions()];
        if is_explained {
            for turn in sides.iter().flatten().filter(|turn| !turn.gains()) {
                spent[turn.ply] = turn.spent.map(|millis| millis as f64 / 1000.0);
            }
        }
        spent
    }
}

/// Returns the moves of the player who moved to `first_ply`, each with the time that the clock lost.
fn turns(game: GameMoves<'_>, first_ply: usize) -> Vec<Turn> {
    let lost = |ply: usize| {
        let (before, after) = (game.clock_at(ply.checked_sub(2)?).millis()?, game.clock_at(ply).millis()?);
        Some(i64::from(before) - i64::from(after))
    };
    (first_ply..game.positions()).step_by(2).map(|ply| Turn { ply, spent: lost(ply) }).collect()
}

/// Corrects one player's times for the increments, and for the time that each new period adds.
fn add_scheduled_time(schedule: &Schedule, turns: &mut [Turn]) {
    // Each entry has the index of a period's last move, and the seconds that the next period adds.
    let mut additions = Vec::new();
    let mut start = 0;
    for (period, next) in schedule.periods().zip(schedule.periods().skip(1)) {
        let end = period.moves.map_or(usize::MAX, |moves| start + moves as usize);
        for turn in turns.iter_mut().take(end).skip(start) {
            turn.add(period.increment);
        }
        if end > turns.len() {
            break;
        }
        additions.push((end - 1, next.seconds));
        start = end;
    }
    // Some clocks add the time with the period's last move, and others later, when they run out.
    // Only a clock that jumps shows which.
    for (number, &(due, seconds)) in additions.iter().enumerate() {
        let next_due = additions.get(number + 1).map_or(turns.len(), |&(due, _)| due);
        match turns[due..next_due].iter_mut().find(|turn| turn.gains()) {
            Some(jump) => jump.add(seconds),
            None => turns[due].spent = None,
        }
    }
}

/// Adds the delay to each move that used clock time. A move within the delay leaves the clock as it was, so its time is
/// unknown.
fn add_delay(delay: f64, turns: &mut [Turn]) {
    if delay == 0.0 {
        return;
    }
    for turn in turns {
        match turn.spent {
            Some(0) => turn.spent = None,
            Some(1..) => turn.add(delay),
            _ => {}
        }
    }
}

/// Returns the increment that one player had, or `None` if the clocks do not show whether the player went berserk.
/// Going berserk gives up the increment, and also half of the clock unless the increment of forty moves is worth more
/// than the clock.
fn lichess_increment(
    game: GameMoves<'_>,
    turns: &[Turn],
    seconds: f64,
    increment: f64,
    may_berserk: bool,
) -> Option<f64> {
    if increment == 0.0 {
        return Some(0.0);
    }
    // The clock does not run for a player's first move.
    let first_reading = game.clock_at(turns.first()?.ply).seconds();
    let would_be_halved = seconds >= 40.0 * increment;
    match first_reading {
        Some(first) if would_be_halved && (first - seconds / 2.0).abs() < 1.0 => Some(0.0),
        Some(_) if would_be_halved => Some(increment),
        _ if !may_berserk || seconds == 0.0 || turns.iter().any(Turn::gains) => Some(increment),
        _ => None,
    }
}

/// Adds the increment to each move, except to a move that ends the game, which gets none on Lichess.
fn add_lichess_time(game: GameMoves<'_>, increment: f64, turns: &mut [Turn]) {
    if increment == 0.0 {
        return;
    }
    for turn in turns {
        if turn.ply < game.words.len() || !ends_by_itself(game) {
            turn.add(increment);
        }
    }
}

/// Returns whether Lichess ends the game at its last position, without a claim.
fn ends_by_itself(game: GameMoves<'_>) -> bool {
    let Some(last) = game.state_at(game.words.len()) else { return false };
    // A position can come for the fifth time only after four rounds of four reversible moves.
    let is_fivefold =
        last.halfmove_clock >= 16 && game.plies().filter(|ply| ply.state.repeats(&last)).count() >= 5;
    is_fivefold
        || last.halfmove_clock >= 100
        || last.to_chess().is_some_and(|position| position.is_game_over())
}
