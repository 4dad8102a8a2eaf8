//! This module implements the `Load` instruction, which fills a register from data outside the registers.
//!
//! A load reads the planes, the last move, a node's answer, a series or a variable, at a fixed offset from each slot (a
//! position in a batch). It does not check the bounds of games: a slot outside the game gives an arbitrary value, which
//! the program masks out, and never a panic.

use crate::bits::Bits;
use crate::chess::MoveWord;
use crate::kernel::ir::instruction::{Load, LoadSource};
use crate::kernel::replay::positions::{BLOCK, BlockColumn, InputColumns};
use crate::kernel::simd::alternate;

/// The slots that the 64 lanes of a block stand for.
#[derive(Clone, Copy)]
pub enum LaneSlots<'a> {
    /// The lanes are the consecutive slots of the batch's block that has this index.
    Block(usize),
    /// The lanes are every second slot, from this one on.
    Alternate(usize),
    /// The lanes are these slots, which may be fewer than 64.
    Gathered(&'a [usize]),
}

/// The cached answers of a node in the current batch: the slots that it was asked about, and those at which it holds.
#[derive(Clone)]
pub struct Answers {
    pub asked: Bits,
    pub holds: Bits,
}

/// The cached values of a series in the current batch.
#[derive(Clone, Default)]
pub struct SeriesValues {
    /// The slots for which `values` is valid.
    pub asked: Bits,
    /// The values, indexed by slot. The buffer never shrinks.
    pub values: Vec<u64>,
}

/// The data that loads read. Each field is valid for the slots that the current calculation's loads reach within their
/// games.
pub struct LoadSources<'a> {
    pub planes: &'a InputColumns,
    pub last_moves: &'a [MoveWord],
    pub nodes: &'a [Option<Answers>],
    pub series: &'a [SeriesValues],
    /// The values of the bound variables, indexed by the variable's number and then by slot.
    pub variables: &'a [Vec<u64>],
}

impl LoadSources<'_> {
    #[inline(always)]
    pub fn load(&self, &Load { ref source, offset }: &Load, slots: LaneSlots<'_>, out: &mut BlockColumn) {
        match *source {
            LoadSource::Plane(plane) => fill(out, slots, offset, self.planes.values()[plane], |value| value),
            LoadSource::Series(id) => fill(out, slots, offset, &self.series[id].values, |value| value),
            LoadSource::Variable(variable) => {
                fill(out, slots, offset, &self.variables[variable.0], |value| value)
            }
            LoadSource::Moved(which) => fill(
                out,
                slots,
                offset,
                self.last_moves,
                #[inline(always)]
                |word| word.squares(which).0,
            ),
            LoadSource::Reach => fill(
                out,
                slots,
                offset,
                self.last_moves,
                #[inline(always)]
                |word| word.reach().0,
            ),
            LoadSource::MaterialGain(ref gain) => fill(
                out,
                slots,
                offset,
                self.last_moves,
                #[inline(always)]
                |word| gain.of_move(word) as u64,
            ),
            LoadSource::Holds(node) => {
                let words = self.nodes[node].as_ref().map_or(&[][..], |answers| answers.holds.words());
                spread(bits_of(words, slots, offset), out);
            }
        }
    }
}

/// Sets each lane to the `value` of the item at its slot plus `offset`, or to 0 if there is no such item.
#[inline(always)]
fn fill<T: Copy>(
    out: &mut BlockColumn,
    slots: LaneSlots<'_>,
    offset: isize,
    items: &[T],
    value: impl Fn(T) -> u64,
) {
    match slots {
        LaneSlots::Block(block) => {
            let first = (block * BLOCK).wrapping_add_signed(offset);
            if let Some(items) = items.get(first..).and_then(<[T]>::first_chunk::<BLOCK>) {
                for (lane, &item) in out.0.iter_mut().zip(items) {
                    *lane = value(item);
                }
                return;
            }
            for (index, lane) in out.0.iter_mut().enumerate() {
                *lane = items.get(first.wrapping_add(index)).map_or(0, |&item| value(item));
            }
        }
        LaneSlots::Alternate(first) => {
            let first = first.wrapping_add_signed(offset);
            if let Some(items) = items.get(first..).and_then(<[T]>::first_chunk::<{ 2 * BLOCK }>) {
                for (lane, &[item, _]) in out.0.iter_mut().zip(items.as_chunks().0) {
                    *lane = value(item);
                }
                return;
            }
            for (index, lane) in out.0.iter_mut().enumerate() {
                *lane = items.get(first.wrapping_add(2 * index)).map_or(0, |&item| value(item));
            }
        }
        LaneSlots::Gathered(slots) => {
            for (lane, slot) in out.0.iter_mut().zip(slots) {
                *lane = items.get(slot.wrapping_add_signed(offset)).map_or(0, |&item| value(item));
            }
        }
    }
}

/// Returns, for each lane, the bit of `words` at its slot plus `offset`.
#[inline(always)]
fn bits_of(words: &[u64], slots: LaneSlots<'_>, offset: isize) -> u64 {
    let word_from = |slot: usize| match slot.checked_add_signed(offset) {
        Some(first) => Bits::word_at(words, first),
        None => Bits::word_at(words, 0).unbounded_shl((offset.unsigned_abs() - slot) as u32),
    };
    match slots {
        LaneSlots::Block(block) => word_from(block * BLOCK),
        LaneSlots::Alternate(first) => alternate::pack([word_from(first), word_from(first + BLOCK)]),
        LaneSlots::Gathered(slots) => {
            let mut bits = 0;
            for slot in slots.iter().rev().map(|slot| slot.wrapping_add_signed(offset)) {
                bits = bits << 1 | words.get(slot / 64).map_or(0, |word| word >> (slot % 64) & 1);
            }
            bits
        }
    }
}

/// Writes the full set to the lanes whose bit is set, and the empty set to the others.
#[inline(always)]
pub fn spread(bits: u64, out: &mut BlockColumn) {
    for (index, lane) in out.0.iter_mut().enumerate() {
        *lane = (bits >> index & 1).wrapping_neg();
    }
}
