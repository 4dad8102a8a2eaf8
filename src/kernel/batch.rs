//! A batch of positions while a program runs on it.

use super::{Bits, Positions};

pub struct Batch<'b> {
    pub positions: &'b mut dyn Positions,
    /// The answers to the header tests, by the keys of the spans.
    pub headers: &'b [Bits],
    pub room: BatchBuffers,
    /// The slots that are not the first of their game, once they are needed.
    after_a_move: Option<Bits>,
}

/// What a program shares with its bodies, and uses again for the next batch.
#[derive(Default)]
pub struct BatchBuffers {
    /// By the number of the variable, and then by slot.
    pub variables: Vec<Vec<u64>>,
    /// For each slot, the squares that the move to it touched. Empty until it is needed.
    pub touched: Vec<u64>,
}

impl<'b> Batch<'b> {
    pub fn new(positions: &'b mut dyn Positions, headers: &'b [Bits], mut room: BatchBuffers) -> Batch<'b> {
        room.touched.clear();
        Batch { positions, headers, room, after_a_move: None }
    }

    /// For each slot, the next of its game.
    pub fn plies_after(&mut self, slots: &Bits) -> Bits {
        slots.shifted(1).intersected(self.after_a_move())
    }

    pub fn plies_before(&mut self, slots: &Bits) -> Bits {
        slots.clone().intersected(self.after_a_move()).shifted(-1)
    }

    fn after_a_move(&mut self) -> &Bits {
        self.after_a_move.get_or_insert_with(|| {
            let mut slots = self.positions.filled().clone();
            self.positions.spans().iter().for_each(|span| slots.set(span.slots.start, false));
            slots
        })
    }
}
