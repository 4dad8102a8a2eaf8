//! What a program runs on.

use std::ops::Range;

use super::Bits;
use crate::chess::{MoveWord, Planes, Score, State};
use crate::language::Fact;

/// The slots of a block.
pub const BLOCK: usize = 64;

/// One 64-bit value for each slot of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct BlockColumn(pub [u64; BLOCK]);

impl BlockColumn {
    pub const ZERO: BlockColumn = BlockColumn([0; BLOCK]);
}

/// The four planes of a block of positions.
pub type Block = [BlockColumn; 4];

/// Consecutive plies of one game, in consecutive slots.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// The caller's number for the game, which also indexes the answers to header tests.
    pub key: usize,
    pub score: Score<'a>,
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

/// A batch of positions. Quantifiers and time operators need it to hold whole games.
pub trait Positions {
    fn blocks(&self) -> &[Block];
    /// The slots that hold a position.
    fn filled(&self) -> &Bits;
    /// Empty where the positions belong to no game.
    fn spans(&self) -> &[Span<'_>];
    /// The slots at which `fact` holds.
    fn fact(&self, fact: &Fact) -> Bits;
    /// The move that led to each slot, for whole blocks.
    fn last_moves(&self) -> &[MoveWord];
    /// Quickest when slots are asked for in rising order.
    fn state(&self, slot: usize) -> State;

    fn planes(&self, slot: usize) -> Planes {
        Planes(self.blocks()[slot / BLOCK].each_ref().map(|plane| plane.0[slot % BLOCK]))
    }
}
