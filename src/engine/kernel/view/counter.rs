//! This module counts the plies at which a condition holds, directly from the moves as they are stored.
//!
//! This serves a condition that one view (a few numbers read of the board) answers. Such a condition costs so little
//! that building a batch of games would double the time. Here a slot is the index of a move, and stands for the
//! position after it. All games must begin at the standard starting position, so ply 0 is evaluated only once.

use std::ops::Range;

use super::changes::{Changes, ViewReplay};
use crate::bits::Bits;
use crate::chess::MoveWord;
use crate::cpu::VectorLevel;
use crate::kernel::ir::program::Node;
use crate::kernel::{Evaluator, Program};

/// A range of plies of a game that begins at the standard starting position.
pub struct CountedPlies {
    /// The index of the game's first move among the words.
    pub first_move: usize,
    /// The plies to count. The range is not empty.
    pub plies: Range<usize>,
}

impl CountedPlies {
    /// Returns the slots of the plies. Ply 0 has no slot.
    #[inline(always)]
    fn slots(&self) -> Range<usize> {
        self.first_move + self.plies.start.saturating_sub(1)..self.replayed_slots().end
    }

    /// Returns the slots from the game's first move to the last that is needed.
    #[inline(always)]
    fn replayed_slots(&self) -> Range<usize> {
        self.first_move..self.first_move + self.plies.end - 1
    }
}

/// An evaluator for a program that consists of one condition on a view.
pub struct ViewCounter<'p> {
    view: &'p ViewReplay,
    evaluator: Evaluator<'p>,
    level: VectorLevel,
    changes: Changes,
}

impl<'p> ViewCounter<'p> {
    /// Returns `None` unless the program is nothing but one condition on a view.
    pub fn new(program: &'p Program, level: VectorLevel) -> Option<ViewCounter<'p>> {
        let &[root] = &program.roots[..] else { return None };
        let Node::Viewed(index) = program.nodes[root] else { return None };
        let viewed = &program.viewed[index];
        Some(ViewCounter {
            view: &viewed.replay,
            evaluator: Evaluator::new(&viewed.program, level),
            level,
            changes: Changes::default(),
        })
    }

    /// Evaluates the condition for `games`, whose moves lie in `words`, one game after another.
    #[inline(always)]
    pub fn run(
        &mut self,
        words: &[MoveWord],
        games: &[CountedPlies],
    ) -> RunAnswers<impl Fn(Range<usize>) -> usize + use<>> {
        // An extra slot after the words has no move, and so stands for the standard starting position.
        let (start_slot, len) = (words.len(), words.len() + 1);
        let replayed =
            || games.iter().map(CountedPlies::replayed_slots).chain(std::iter::once(start_slot..len));

        self.changes.find(self.level, self.view, words, len);
        let mut needed = 0;
        replayed().for_each(
            #[inline(always)]
            |slots| {
                self.changes.slots.set(slots.start, true);
                needed += slots.len();
            },
        );
        if needed < len {
            self.changes.slots &= &Bits::from_ranges(len, replayed());
        }
        self.changes.add_up(self.level, self.view, words, replayed().map(|slots| (slots, None)));

        let holds = self.evaluator.at_every_change(&self.changes);
        RunAnswers { at_start: holds.get(start_slot), count_in: holds.counter(), holds }
    }
}

/// The plies at which the condition holds, in the games of one [run](ViewCounter::run).
pub struct RunAnswers<F> {
    holds: Bits,
    count_in: F,
    at_start: bool,
}

impl<F: Fn(Range<usize>) -> usize> RunAnswers<F> {
    #[inline(always)]
    pub fn count(&self, game: &CountedPlies) -> usize {
        usize::from(self.holds_at_ply_0(game)) + (self.count_in)(game.slots())
    }

    /// Returns the length of the game's longest run of consecutive plies at which the condition holds.
    pub fn longest(&self, game: &CountedPlies) -> usize {
        let at_ply_0 = usize::from(self.holds_at_ply_0(game));
        let length = |run: Range<usize>| run.len() + if run.start == game.first_move { at_ply_0 } else { 0 };
        self.holds.runs_in(game.slots()).map(length).fold(at_ply_0, usize::max)
    }

    #[inline(always)]
    fn holds_at_ply_0(&self, game: &CountedPlies) -> bool {
        self.at_start && game.plies.start == 0
    }
}
