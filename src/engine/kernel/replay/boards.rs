//! This module lets a program run on positions that belong to no game, such as the rows of SQL's `board` column.
//!
//! Each position knows its own state, last move and phase, but has no neighbouring plies.

use super::positions::{BLOCK, InputColumns};
use crate::bits::Bits;
use crate::chess::{MoveWord, Ply, State};
use crate::kernel::{Positions, Span};
use crate::language::Fact;

/// A batch of unrelated positions, one in each slot.
pub struct Boards<'a> {
    plies: &'a [Ply],
    planes: InputColumns,
    filled: Bits,
    last_moves: Vec<MoveWord>,
}

impl<'a> Boards<'a> {
    /// The number of positions that a batch should have, so that they stay in the cache.
    pub const AT_A_TIME: usize = 1024;

    pub fn new(plies: &'a [Ply]) -> Boards<'a> {
        let mut planes = InputColumns::default();
        planes.reserve(plies.len());
        for (plane, values) in planes.values_mut().into_iter().enumerate() {
            for (value, ply) in values.iter_mut().zip(plies) {
                *value = ply.state.planes.0[plane];
            }
        }
        let mut last_moves: Vec<MoveWord> = plies.iter().map(|ply| ply.last_move).collect();
        last_moves.resize(plies.len().next_multiple_of(BLOCK), MoveWord::NONE);
        Boards { plies, planes, filled: Bits::ones(plies.len()), last_moves }
    }
}

impl Positions for Boards<'_> {
    fn filled(&self) -> &Bits {
        &self.filled
    }

    fn inputs_and_moves(&mut self, _: Option<&Bits>, _: bool) -> (&InputColumns, &[MoveWord]) {
        (&self.planes, &self.last_moves)
    }

    /// Facts that need a game are false; [`Fact::fits_a_board`] rules them out.
    fn retain_fact(&mut self, fact: &Fact, slots: &mut Bits) {
        slots.retain(|slot| match *fact {
            Fact::ToMove(color) => self.plies[slot].state.turn == color,
            Fact::CanCastle(color, wing) => self.plies[slot].state.castling_rook(color, wing).is_some(),
            Fact::Phase(phase) => self.plies[slot].phase == phase,
            _ => false,
        })
    }

    fn spans_and_moves(&mut self) -> (&[Span<'_>], &[MoveWord]) {
        (&[], &self.last_moves)
    }

    fn state(&mut self, slot: usize) -> State {
        self.plies[slot].state
    }
}
