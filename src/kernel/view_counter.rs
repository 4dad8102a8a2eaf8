//! Counts the plies at which a viewed condition holds, straight from the moves as they are stored.
//!
//! Such a condition costs so little that making a batch of spans would take as long again. Here a slot is
//! the position after a move, and ply 0, which is the same in every game, is asked about only once.

use std::ops::Range;

use super::changes::{Changes, ViewReplay};
use super::program::Node;
use super::{Bits, Evaluator, Program, VectorLevel};
use crate::chess::MoveWord;

/// Some plies of a game from the usual start.
pub struct CountedPlies {
    /// The place of the game's first move among the words.
    pub first_move: usize,
    /// At least one.
    pub plies: Range<usize>,
}

impl CountedPlies {
    /// Ply 0 has none.
    #[inline(always)]
    fn slots(&self) -> Range<usize> {
        self.first_move + self.plies.start.saturating_sub(1)..self.replayed_slots().end
    }

    /// From its first move to the last that is needed.
    #[inline(always)]
    fn replayed_slots(&self) -> Range<usize> {
        self.first_move..self.first_move + self.plies.end - 1
    }
}

pub struct ViewCounter<'p> {
    view: &'p ViewReplay,
    evaluator: Evaluator<'p>,
    level: VectorLevel,
    changes: Changes,
}

impl<'p> ViewCounter<'p> {
    /// If the program is nothing but one viewed condition.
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

    /// The games' moves lie in `words`, one game after another.
    #[inline(always)]
    pub fn run(
        &mut self,
        words: &[MoveWord],
        games: &[CountedPlies],
    ) -> RunAnswers<impl Fn(Range<usize>) -> usize + use<>> {
        // After the words comes one that is no move, and so leads to the usual start.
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

/// Where the condition holds, in the games of one [run](ViewCounter::run).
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

    /// The most consecutive plies.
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
