//! What the kernels load, beside the planes of the slot itself.

use super::Bits;
use super::instruction::{Load, LoadSource};
use super::positions::{BLOCK, BlockColumn, InputColumns};
use crate::chess::MoveWord;

/// Which slots the lanes of a block hold.
#[derive(Clone, Copy)]
pub enum LaneSlots<'a> {
    /// Those of this block of the batch.
    Block(usize),
    /// These, and maybe not in all lanes.
    Gathered(&'a [usize]),
}

/// What is known of a node in this batch.
#[derive(Clone)]
pub struct Answers {
    pub asked: Bits,
    pub holds: Bits,
}

/// What is known of a series in this batch.
#[derive(Clone, Default)]
pub struct SeriesValues {
    pub asked: Bits,
    /// By slot. It never shrinks.
    pub values: Vec<u64>,
}

/// Each is right for the slots that the loads of the calculation at hand reach, within their games.
pub struct LoadSources<'a> {
    pub planes: &'a InputColumns,
    pub last_moves: &'a [MoveWord],
    pub nodes: &'a [Option<Answers>],
    pub series: &'a [SeriesValues],
    /// By the number of the variable, and then by slot.
    pub variables: &'a [Vec<u64>],
}

impl LoadSources<'_> {
    #[inline(always)]
    pub fn load(&self, Load { supply, offset }: Load, slots: LaneSlots<'_>, out: &mut BlockColumn) {
        match supply {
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
            LoadSource::Holds(node) => {
                let words = self.nodes[node].as_ref().map_or(&[][..], |answers| answers.holds.words());
                spread(bits_of(words, slots, offset), out);
            }
        }
    }
}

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
        LaneSlots::Gathered(slots) => {
            for (lane, slot) in out.0.iter_mut().zip(slots) {
                *lane = items.get(slot.wrapping_add_signed(offset)).map_or(0, |&item| value(item));
            }
        }
    }
}

/// A bit for each lane.
#[inline(always)]
fn bits_of(words: &[u64], slots: LaneSlots<'_>, offset: isize) -> u64 {
    match slots {
        LaneSlots::Block(block) => match (block * BLOCK).checked_add_signed(offset) {
            Some(first) => Bits::word_at(words, first),
            None => Bits::word_at(words, 0).unbounded_shl((offset.unsigned_abs() - block * BLOCK) as u32),
        },
        LaneSlots::Gathered(slots) => {
            let mut bits = 0;
            for slot in slots.iter().rev().map(|slot| slot.wrapping_add_signed(offset)) {
                bits = bits << 1 | words.get(slot / 64).map_or(0, |word| word >> (slot % 64) & 1);
            }
            bits
        }
    }
}

/// Every square in the lanes whose bit is set, and none in the others.
#[inline(always)]
pub fn spread(bits: u64, out: &mut BlockColumn) {
    for (index, lane) in out.0.iter_mut().enumerate() {
        *lane = (bits >> index & 1).wrapping_neg();
    }
}
