//! Positions that stand alone, as the rows of a `board` column do.

use super::positions::{BLOCK, Block, BlockColumn};
use super::{Bits, Positions, Span};
use crate::chess::{MoveWord, Ply, State};
use crate::language::Fact;

pub struct Boards<'a> {
    plies: &'a [Ply],
    blocks: Vec<Block>,
    filled: Bits,
    last_moves: Vec<MoveWord>,
}

impl<'a> Boards<'a> {
    pub fn new(plies: &'a [Ply]) -> Boards<'a> {
        let mut blocks = vec![[BlockColumn::ZERO; 4]; plies.len().div_ceil(BLOCK)];
        let mut last_moves = vec![MoveWord::NONE; blocks.len() * BLOCK];
        for (slot, ply) in plies.iter().enumerate() {
            for (column, plane) in blocks[slot / BLOCK].iter_mut().zip(ply.state.planes.0) {
                column.0[slot % BLOCK] = plane;
            }
            last_moves[slot] = ply.last_move;
        }
        Boards { plies, blocks, filled: Bits::ones(plies.len()), last_moves }
    }
}

impl Positions for Boards<'_> {
    fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    fn filled(&self) -> &Bits {
        &self.filled
    }

    fn spans(&self) -> &[Span<'_>] {
        &[]
    }

    /// Facts that need a game are false; [`Fact::fits_a_board`] rules them out.
    fn fact(&self, fact: &Fact) -> Bits {
        Bits::from_fn(self.plies.len(), |slot| match *fact {
            Fact::ToMove(color) => self.plies[slot].state.turn == color,
            Fact::Phase(phase) => self.plies[slot].phase == phase,
            Fact::Ply(_)
            | Fact::LastPly
            | Fact::MoveNumber(_)
            | Fact::Repetition(_)
            | Fact::Clock(..)
            | Fact::Eval(_)
            | Fact::Comment(_)
            | Fact::Glyph(_) => false,
        })
    }

    fn last_moves(&self) -> &[MoveWord] {
        &self.last_moves
    }

    fn state(&self, slot: usize) -> State {
        self.plies[slot].state
    }
}
