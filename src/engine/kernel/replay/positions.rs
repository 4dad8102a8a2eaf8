//! This module defines [`Positions`], the batch that a program runs on, and the layout of its data.
//!
//! A *slot* is the index of a position in the batch, and a *block* is 64 consecutive slots, whose answers fill one
//! word. The data is stored by column, so that one vector holds the same bit plane of several positions. The trait lets
//! one evaluator serve replayed games, unrelated boards and the changes of a view.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use shakmaty::Color;

use crate::bits::Bits;
use crate::chess::{GameMoves, MoveWord, State};
use crate::language::Fact;

/// The number of slots in a block.
pub const BLOCK: usize = 64;

/// One 64-bit value for each slot of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct BlockColumn(pub [u64; BLOCK]);

impl BlockColumn {
    pub const ZERO: BlockColumn = BlockColumn([0; BLOCK]);
}

/// The number of 64-bit values that a program reads of a position. They are the planes of its board, or the inputs of a
/// [`View`](crate::kernel::view::View).
pub const INPUTS: usize = 4;

/// The input columns of one block.
pub type Block<'a> = [&'a BlockColumn; INPUTS];

/// The inputs of a batch of positions. The storage never shrinks, so that it need not be cleared for each batch.
#[derive(Default)]
pub struct InputColumns {
    /// All blocks of the first input, then all of the second, and so on.
    columns: Vec<BlockColumn>,
    /// A counter that changes whenever the values may have changed.
    pub version: u64,
}

impl InputColumns {
    /// Ensures capacity for `slots` slots. If the storage must grow, the values are lost.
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

    /// Returns each input's values, indexed by slot.
    #[inline(always)]
    pub fn values(&self) -> [&[u64]; INPUTS] {
        let values: &[u64] = bytemuck::cast_slice(&self.columns);
        let slots = values.len() / INPUTS;
        std::array::from_fn(|input| &values[input * slots..][..slots])
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> [&mut [u64]; INPUTS] {
        self.version += 1;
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
    pub moves: GameMoves<'a>,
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

    /// Returns the slots of `plies`, clipped to the span.
    pub fn slots_of(&self, plies: Range<usize>) -> Range<usize> {
        let slot = |ply: usize| self.slots.start + ply.saturating_sub(self.first_ply).min(self.slots.len());
        slot(plies.start)..slot(plies.end)
    }
}

/// A batch of positions. Quantifiers and time operators need it to hold whole games. Data that is expensive to compute
/// is computed when it is first requested.
pub trait Positions {
    /// Returns the slots that hold a position.
    fn filled(&self) -> &Bits;

    /// Returns the inputs, which are valid at least for `slots`, and the move that led to each slot. The moves may be
    /// empty unless they are `wanted`.
    fn inputs_and_moves(&mut self, slots: Option<&Bits>, wanted: bool) -> (&InputColumns, &[MoveWord]);

    /// Returns the span of each game, or nothing if the positions belong to no game.
    fn spans(&self) -> &[Span<'_>] {
        &[]
    }

    /// Clears the slots at which `fact` does not hold.
    fn retain_fact(&mut self, fact: &Fact, slots: &mut Bits);

    /// Returns the spans, and the move that led to each slot, padded to whole blocks.
    fn spans_and_moves(&mut self) -> (&[Span<'_>], &[MoveWord]);

    /// Returns the slots at which a side is in check, or `None` if that is not known without the boards.
    fn checks(&mut self, _side: Color) -> Option<&Bits> {
        None
    }

    /// Returns the full state of the position at `slot`. It is fastest when slots are requested in rising order.
    fn state(&mut self, slot: usize) -> State;
}
