//! Counts the plies at which a viewed condition holds, straight from the moves as they are stored.
//!
//! Such a condition costs so little that making a batch of spans would take as long again. Here a slot is
//! the position after a move, and ply 0, which is the same in every game, is asked about only once.

use std::ops::Range;

use super::changes::{Changes, ViewReplay};
use super::positions::BLOCK;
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
    /// In whole blocks.
    words: Vec<MoveWord>,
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
            words: Vec::new(),
        })
    }

    /// The games' moves lie in `words`, one game after another.
    #[inline(always)]
    pub fn counts<'a>(
        &mut self,
        words: &[MoveWord],
        games: &'a [CountedPlies],
    ) -> impl Iterator<Item = usize> + use<'a> {
        // After the words comes one that is no move, and so leads to the usual start.
        let (start_slot, len) = (words.len(), words.len() + 1);
        self.words.clear();
        self.words.extend_from_slice(words);
        self.words.resize(len.next_multiple_of(BLOCK), MoveWord::NONE);
        let replayed =
            || games.iter().map(CountedPlies::replayed_slots).chain(std::iter::once(start_slot..len));

        self.changes.find(self.level, self.view, &self.words, len);
        replayed().for_each(
            #[inline(always)]
            |slots| self.changes.slots.set(slots.start, true),
        );
        if replayed().map(|slots| slots.len()).sum::<usize>() < len {
            self.changes.slots &= &Bits::from_ranges(len, replayed());
        }
        self.changes.add_up(self.level, self.view, &self.words, replayed().map(|slots| (slots, None)));

        let holds = self.evaluator.at_every_change(&self.changes);
        let (at_start, count_in) = (holds.get(start_slot), holds.counter());
        games.iter().map(
            #[inline(always)]
            move |game| {
                let first = game.first_move + game.plies.start.saturating_sub(1);
                usize::from(at_start && game.plies.start == 0) + count_in(first..game.replayed_slots().end)
            },
        )
    }
}
