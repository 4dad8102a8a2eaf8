//! This module holds the clock, move time and evaluation that comments give for a move.
//!
//! [`Readings`] has the values of one move, and [`ReadingLists`] has those of a game. If several comments give the
//! same kind of value for a move, the first one counts.

use shakmaty::Color;

use super::comment;
use crate::chess::{Clock, Elapsed, Eval};

/// The values of one move: the time left on the clock, the time spent and the evaluation. `None` means not given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Readings {
    pub clock: Option<Clock>,
    pub elapsed: Option<Elapsed>,
    pub eval: Option<Eval>,
}

impl Readings {
    /// Parses one `[%name value]` command. `turn` is the side to move after the move.
    pub fn from_command(name: &[u8], value: &[u8], turn: Color) -> Readings {
        let none = Readings::default();
        match name {
            b"clk" => Readings { clock: comment::clock(value), ..none },
            b"clkc" => Readings { clock: centiseconds(value), ..none },
            b"emt" => Readings { elapsed: comment::clock(value).map(Elapsed), ..none },
            b"timestamp" => Readings { elapsed: tenths(value).map(Elapsed), ..none },
            b"eval" => Readings { eval: comment::eval(value, turn), ..none },
            _ => none,
        }
    }

    /// Parses all the commands of a comment.
    pub fn from_commands(text: &[u8], turn: Color) -> Readings {
        let each = comment::commands(text).map(|(name, value)| Readings::from_command(name, &value, turn));
        each.fold(Readings::default(), Readings::or)
    }

    #[must_use]
    pub fn or(self, other: Readings) -> Readings {
        Readings {
            clock: self.clock.or(other.clock),
            elapsed: self.elapsed.or(other.elapsed),
            eval: self.eval.or(other.eval),
        }
    }
}

/// Parses a number of tenths of a second, in which Chess.com gives the time of a move.
fn tenths(value: &[u8]) -> Option<Clock> {
    Clock::from_millis(comment::digits(value)? * 100)
}

/// Parses a number of centiseconds, or a clock with a fraction.
fn centiseconds(value: &[u8]) -> Option<Clock> {
    match comment::digits(value) {
        Some(count) => Clock::from_millis(count * 10),
        None => comment::clock(value),
    }
}

/// The values of a game's moves, indexed by half-move from 0. A list is empty until some move has such a value.
#[derive(Default)]
pub struct ReadingLists {
    pub clocks: Vec<Clock>,
    pub elapsed: Vec<Elapsed>,
    pub evals: Vec<Eval>,
}

impl ReadingLists {
    /// Records the values of the move that leads to `ply`. A ply keeps the first value that is given for it.
    pub fn add(&mut self, ply: usize, readings: Readings) {
        keep(&mut self.clocks, ply, Clock::NONE, readings.clock);
        keep(&mut self.elapsed, ply, Elapsed::NONE, readings.elapsed);
        keep(&mut self.evals, ply, Eval::NONE, readings.eval);
    }

    /// Fills the gaps from `others`, and pads each list to `moves` entries. A list without any value stays empty.
    pub fn fill(&mut self, moves: usize, others: &ReadingLists) {
        fill(&mut self.clocks, moves, Clock::NONE, &others.clocks);
        fill(&mut self.elapsed, moves, Elapsed::NONE, &others.elapsed);
        fill(&mut self.evals, moves, Eval::NONE, &others.evals);
    }
}

/// Stores the value of the move that leads to `ply`, and pads earlier moves with `none`. Returns false if there is no
/// value, if the ply already has one, or if it is ply 0.
pub fn keep<T: Copy>(values: &mut Vec<T>, ply: usize, none: T, value: Option<T>) -> bool {
    let Some(value) = value.filter(|_| values.len() < ply) else { return false };
    values.resize(ply - 1, none);
    values.push(value);
    true
}

fn fill<T: Copy + PartialEq>(values: &mut Vec<T>, moves: usize, none: T, others: &[T]) {
    if values.is_empty() && others.iter().take(moves).all(|&other| other == none) {
        return;
    }
    values.resize(moves, none);
    for (value, &other) in values.iter_mut().zip(others) {
        if *value == none {
            *value = other;
        }
    }
}
