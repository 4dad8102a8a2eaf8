//! What a program runs on.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use shakmaty::Color;

use super::Bits;
use crate::chess::{GameMoves, MoveWord, State};
use crate::language::Fact;

/// The slots of a block.
pub const BLOCK: usize = 64;

/// One 64-bit value for each slot of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct BlockColumn(pub [u64; BLOCK]);

impl BlockColumn {
    pub const ZERO: BlockColumn = BlockColumn([0; BLOCK]);
}

/// What a program reads of a position: four values, which are the planes of its board or the
/// inputs of a [`View`](super::view::View).
pub const INPUTS: usize = 4;

pub type Block<'a> = [&'a BlockColumn; INPUTS];

/// The inputs of a batch of positions. It never shrinks, so that it is not cleared for each batch.
#[derive(Default)]
pub struct InputColumns {
    /// One input after the other.
    columns: Vec<BlockColumn>,
    /// Changes whenever the values may have.
    pub edition: u64,
}

impl InputColumns {
    /// Where it must grow for that, the values are lost.
    pub fn reserve(&mut self, slots: usize) {
        if self.columns.len() / INPUTS * BLOCK < slots {
            // With an odd length, the inputs of one slot do not compete for one set of the cache.
            self.columns = vec![BlockColumn::ZERO; INPUTS * ((slots / BLOCK * 3 / 2 + 1) | 1)];
        }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> Block<'_> {
        std::array::from_fn(|input| &self.columns[input * (self.columns.len() / INPUTS) + block])
    }

    /// Each input's values by slot.
    #[inline(always)]
    pub fn values(&self) -> [&[u64]; INPUTS] {
        let values: &[u64] = bytemuck::cast_slice(&self.columns);
        let slots = values.len() / INPUTS;
        std::array::from_fn(|input| &values[input * slots..][..slots])
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> [&mut [u64]; INPUTS] {
        self.edition += 1;
        let mut rest: &mut [u64] = bytemuck::cast_slice_mut(&mut self.columns);
        let slots = rest.len() / INPUTS;
        std::array::from_fn(|_| rest.split_off_mut(..slots).unwrap_or_default())
    }
}

/// Consecutive plies of one game, in consecutive slots.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// The caller's number for the game, which also indexes the answers to header tests.
    pub key: usize,
    pub score: GameMoves<'a>,
    pub first_ply: usize,
    pub slots: Range<usize>,
}

impl Span<'_> {
    pub fn plies(&self) -> Range<usize> {
        self.first_ply..self.first_ply + self.slots.len()
    }

    pub fn ply_at(&self, slot: usize) -> usize {
        self.first_ply + slot - self.slots.start
    }

    /// The slots of those of `plies` that the span has.
    pub fn slots_of(&self, plies: Range<usize>) -> Range<usize> {
        let slot = |ply: usize| self.slots.start + ply.saturating_sub(self.first_ply).min(self.slots.len());
        slot(plies.start)..slot(plies.end)
    }
}

/// A batch of positions. Quantifiers and time operators need it to hold whole games. What is dear
/// to make is made when it is first asked for.
pub trait Positions {
    /// The slots that hold a position.
    fn filled(&self) -> &Bits;

    /// The inputs, which are right at least for `slots`; and if they are `wanted`,
    /// the moves that led to the slots.
    fn inputs_and_moves(&mut self, slots: Option<&Bits>, wanted: bool) -> (&InputColumns, &[MoveWord]);

    /// Empty where the positions belong to no game.
    fn spans(&self) -> &[Span<'_>] {
        &[]
    }

    /// Clears the slots at which `fact` does not hold.
    fn retain_fact(&mut self, fact: &Fact, slots: &mut Bits);

    /// With the move that led to each slot, for whole blocks.
    fn spans_and_moves(&mut self) -> (&[Span<'_>], &[MoveWord]);

    /// The slots at which a side is in check, if that is known without a board.
    fn checks(&mut self, _side: Color) -> Option<&Bits> {
        None
    }

    /// Quickest when slots are asked for in rising order.
    fn state(&mut self, slot: usize) -> State;
}
