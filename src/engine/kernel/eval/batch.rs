//! This module holds the state of a batch of positions while a program runs on it.
//!
//! A program and the bodies that it runs for each piece or square have separate evaluators, so what they share is kept
//! here. A *slot* is the index of a position in the batch.

use crate::bits::Bits;
use crate::kernel::Positions;

/// The positions that a program runs on, with the answers to its header tests and its scratch buffers.
pub struct Batch<'b> {
    pub positions: &'b mut dyn Positions,
    /// For each header test, one bit for each game, indexed by the key of the game's span.
    pub headers: &'b [Bits],
    pub buffers: BatchBuffers,
    /// The slots that are not the first of their game. It is `None` until it is first needed.
    after_a_move: Option<Bits>,
}

/// The buffers that a program shares with its bodies, and reuses for the next batch.
#[derive(Default)]
pub struct BatchBuffers {
    /// The values of the bound variables, indexed by the variable's number and then by slot.
    pub variables: Vec<Vec<u64>>,
    /// For each slot, this holds the squares touched by the move that led to it. It is empty until it is first needed.
    pub touched: Vec<u64>,
}

impl<'b> Batch<'b> {
    pub fn new(
        positions: &'b mut dyn Positions,
        headers: &'b [Bits],
        mut buffers: BatchBuffers,
    ) -> Batch<'b> {
        buffers.touched.clear();
        Batch { positions, headers, buffers, after_a_move: None }
    }

    /// Returns the slots that directly follow one of `slots` in the same game.
    pub fn plies_after(&mut self, slots: &Bits) -> Bits {
        slots.shifted(1).intersected(self.after_a_move())
    }

    fn after_a_move(&mut self) -> &Bits {
        self.after_a_move.get_or_insert_with(|| {
            let mut slots = self.positions.filled().clone();
            self.positions.spans().iter().for_each(|span| slots.set(span.slots.start, false));
            slots
        })
    }
}
