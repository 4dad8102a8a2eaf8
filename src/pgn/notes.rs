//! The clock, time and evaluation that comments give for a move.

use shakmaty::Color;

use super::comment;
use crate::chess::{Clock, Elapsed, Eval};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Notes {
    pub clock: Option<Clock>,
    pub elapsed: Option<Elapsed>,
    pub eval: Option<Eval>,
}

impl Notes {
    /// Those of one command. `turn` is the side to move after the move.
    pub fn of_command(name: &[u8], value: &[u8], turn: Color) -> Notes {
        let none = Notes::default();
        match name {
            b"clk" => Notes { clock: comment::clock(value), ..none },
            b"clkc" => Notes { clock: centiseconds(value), ..none },
            b"emt" => Notes { elapsed: comment::clock(value).map(Elapsed), ..none },
            b"timestamp" => Notes { elapsed: tenths(value).map(Elapsed), ..none },
            b"eval" => Notes { eval: comment::eval(value, turn), ..none },
            _ => none,
        }
    }

    pub fn of_commands(text: &[u8], turn: Color) -> Notes {
        let each = comment::commands(text).map(|(name, value)| Notes::of_command(name, &value, turn));
        each.fold(Notes::default(), Notes::or)
    }

    #[must_use]
    pub fn or(self, other: Notes) -> Notes {
        Notes {
            clock: self.clock.or(other.clock),
            elapsed: self.elapsed.or(other.elapsed),
            eval: self.eval.or(other.eval),
        }
    }
}

/// Chess.com gives the time of a move in tenths of a second.
fn tenths(value: &[u8]) -> Option<Clock> {
    Clock::from_millis(comment::digits(value)? * 100)
}

/// A count of them, or a clock whose fraction has them.
fn centiseconds(value: &[u8]) -> Option<Clock> {
    match comment::digits(value) {
        Some(count) => Clock::from_millis(count * 10),
        None => comment::clock(value),
    }
}

/// The notes of a game's moves. A list is empty until a move has such a value.
#[derive(Default)]
pub struct NoteLists {
    pub clocks: Vec<Clock>,
    pub elapsed: Vec<Elapsed>,
    pub evals: Vec<Eval>,
}

impl NoteLists {
    /// A ply keeps the first value that is given for it.
    pub fn add(&mut self, ply: usize, notes: Notes) {
        keep(&mut self.clocks, ply, Clock::NONE, notes.clock);
        keep(&mut self.elapsed, ply, Elapsed::NONE, notes.elapsed);
        keep(&mut self.evals, ply, Eval::NONE, notes.eval);
    }

    /// Gives each move a value or none, from `others` where it has no value yet.
    pub fn fill(&mut self, moves: usize, others: &NoteLists) {
        fill(&mut self.clocks, moves, Clock::NONE, &others.clocks);
        fill(&mut self.elapsed, moves, Elapsed::NONE, &others.elapsed);
        fill(&mut self.evals, moves, Eval::NONE, &others.evals);
    }
}

/// False if there is no value, or the ply already has one.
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
