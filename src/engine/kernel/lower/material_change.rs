//! This module lowers a number that compares the material at nearby plies, such as `Next(value(army(white)), 3) -
//! Prev(value(army(white)))`, to a sum over the moves between them. Such a number then needs no board.

use std::collections::BTreeMap;

use super::Lowering;
use crate::chess::piece_index;
use crate::kernel::ir::instruction::{Instruction, LoadSource, Operand, Register};
use crate::kernel::ops::material_gain::MaterialGain;
use crate::language::{Number, Quantity, Set};

/// The most moves that are summed. For more, it is cheaper to count the pieces on the boards.
const MOST_MOVES: isize = 24;

/// A number that is a constant plus weighted counts of pieces at fixed distances from the current ply.
#[derive(Default)]
struct MaterialSum {
    constant: i64,
    /// The weight of each kind of piece, by the offset of the ply. Every ply that the game must have has an entry.
    weights: BTreeMap<isize, [i64; 12]>,
}

impl MaterialSum {
    /// Adds `factor` times the value that the number has at `offset`. Returns `None` if it is no such number.
    fn add(&mut self, number: &Number, factor: i64, offset: isize) -> Option<()> {
        self.constant = self.constant.checked_add(factor.checked_mul(number.constant)?)?;
        self.weights.entry(offset).or_default();
        for (weight, quantity) in &number.terms {
            let factor = factor.checked_mul(*weight)?;
            match quantity {
                Quantity::Size(Set::Pieces(kinds)) if !kinds.has_empty_square() => {
                    for piece in kinds.pieces() {
                        let weight = &mut self.weights.entry(offset).or_default()[piece_index(piece)];
                        *weight = weight.checked_add(factor)?;
                    }
                }
                Quantity::At(other, inner) => self.add(inner, factor, offset + other.offset()?)?,
                _ => return None,
            }
        }
        Some(())
    }

    /// Returns the gain to add for the move that leads to each offset. Returns `None` unless the weights of each kind of
    /// piece cancel out, as the number otherwise depends on what is on the board.
    fn gains(&self) -> Option<Vec<(isize, MaterialGain)>> {
        let (&first, &last) = (self.weights.keys().next()?, self.weights.keys().next_back()?);
        if last - first > MOST_MOVES {
            return None;
        }
        // A move counts for its own ply and for all later ones.
        let (mut from_here_on, mut gains) = ([0i64; 12], Vec::new());
        for offset in (first..=last).rev() {
            for (sum, weight) in from_here_on.iter_mut().zip(self.weights.get(&offset)?) {
                *sum = sum.checked_add(*weight)?;
            }
            if from_here_on != [0; 12] {
                gains.push((offset, MaterialGain::new(from_here_on)?));
            }
        }
        (from_here_on == [0; 12]).then_some(gains)
    }
}

impl Lowering<'_> {
    /// Returns the register of a number that is a change of material, or `None` for any other number. It adds to `known`
    /// the masks that must all be full for the number to have a value.
    pub fn material_change(&mut self, number: &Number, known: &mut Vec<Operand>) -> Option<Register> {
        let mut material = MaterialSum::default();
        material.add(number, 1, 0)?;
        let (gains, here) = (material.gains()?, self.scope.offset);
        for end in [material.weights.keys().next()?, material.weights.keys().next_back()?] {
            if *end != 0 {
                self.scope.offset = here + end;
                known.extend(self.is_in_game());
            }
        }
        let mut sum = self.emit(Instruction::Constant(material.constant as u64)).register;
        for (offset, gain) in gains {
            self.scope.offset = here + offset;
            let gain = self.load(LoadSource::MaterialGain(gain)).register;
            sum = self.emit(Instruction::Add([sum, gain], 1)).register;
        }
        self.scope.offset = here;
        Some(sum)
    }
}
