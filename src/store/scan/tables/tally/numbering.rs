//! This module numbers keys from 0, in the order in which they first occur.
//!
//! Short keys index an array, which is several times as fast as the hash table that long keys need.

use foldhash::HashMap;

/// The most entries of an array for each key that it will look up. A larger one takes longer to clear than it saves.
const MAX_ENTRIES_PER_KEY: usize = 8;
/// The most bits of a key that indexes an array.
const MAX_INDEX_BITS: u32 = 20;
/// The entry of an array for a key that has not occurred.
const UNSEEN: u32 = u32::MAX;

pub enum Numbering {
    Array { numbers: Vec<u32>, next: u32 },
    Hashed(HashMap<u64, u32>),
}

impl Numbering {
    /// Creates a numbering that will look up about `lookups` keys, each of at most `bits` bits.
    pub fn new(bits: u32, lookups: usize) -> Numbering {
        if bits <= MAX_INDEX_BITS && 1 << bits <= MAX_ENTRIES_PER_KEY * lookups {
            Numbering::Array { numbers: vec![UNSEEN; 1 << bits], next: 0 }
        } else {
            Numbering::Hashed(HashMap::default())
        }
    }

    #[inline(always)]
    pub fn number(&mut self, key: u64) -> u64 {
        match self {
            Numbering::Array { numbers, next } => in_array(numbers, next, key),
            Numbering::Hashed(numbers) => in_table(numbers, key),
        }
    }

    /// Replaces each key by its number.
    pub fn replace(&mut self, keys: &mut [u64]) {
        match self {
            Numbering::Array { numbers, next } => {
                let numbers = &mut numbers[..];
                for key in keys {
                    *key = in_array(numbers, next, *key);
                }
            }
            Numbering::Hashed(numbers) => {
                let (mut last_key, mut number) = (None, 0);
                for key in keys {
                    // Many columns keep their value for a run of plies.
                    if last_key != Some(*key) {
                        (last_key, number) = (Some(*key), in_table(numbers, *key));
                    }
                    *key = number;
                }
            }
        }
    }
}

#[inline(always)]
fn in_array(numbers: &mut [u32], next: &mut u32, key: u64) -> u64 {
    let number = &mut numbers[key as usize];
    if *number == UNSEEN {
        *number = *next;
        *next += 1;
    }
    u64::from(*number)
}

#[inline(always)]
fn in_table(numbers: &mut HashMap<u64, u32>, key: u64) -> u64 {
    match numbers.get(&key) {
        Some(&known) => u64::from(known),
        None => u64::from(add(numbers, key)),
    }
}

/// Gives a new key the next number.
#[cold]
fn add(numbers: &mut HashMap<u64, u32>, key: u64) -> u32 {
    let next = numbers.len() as u32;
    numbers.insert(key, next);
    next
}

/// Returns the number of bits that hold every value up to `greatest`. It is at least 1.
pub fn bits_for(greatest: u64) -> u32 {
    greatest.max(1).ilog2() + 1
}
