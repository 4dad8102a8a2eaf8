//! This module packs every second slot of two blocks into one block.
//!
//! A condition about one side's moves is asked only about every second ply. Packing those plies halves the blocks that it
//! runs on, and costs far less than gathering them one by one.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::lanes::Lanes;
use crate::kernel::replay::positions::{BLOCK, BlockColumn};

/// The bits of the even slots of a block.
const EVEN: u64 = 0x5555_5555_5555_5555;
/// The masks that keep runs of 1, 2, 4, 8, 16 and 32 bits, with gaps of the same length between them.
const RUNS: [u64; 6] = [
    EVEN,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Returns 0 if both blocks have requested slots and all of those are even, or 1 if they all are odd.
#[inline(always)]
pub fn parity(blocks: [u64; 2]) -> Option<usize> {
    let both = blocks[0] | blocks[1];
    if blocks.contains(&0) {
        None
    } else if both & !EVEN == 0 {
        Some(0)
    } else {
        (both & EVEN == 0).then_some(1)
    }
}

/// Writes the values of the even slots of both blocks to `out` if `parity` is 0, and else those of the odd slots.
#[inline(always)]
pub fn pack_column<S: Simd>(simd: S, blocks: [&BlockColumn; 2], parity: usize, out: &mut BlockColumn) {
    let len = Lanes::<S>::LEN;
    for (block, half) in blocks.into_iter().zip(out.0.chunks_exact_mut(BLOCK / 2)) {
        for (both, packed) in block.0.chunks_exact(2 * len).zip(half.chunks_exact_mut(len)) {
            let (low, high) =
                (Lanes::<S>::from_slice(simd, &both[..len]), Lanes::<S>::from_slice(simd, &both[len..]));
            let (even, odd) = low.deinterleave(high);
            if parity == 0 { even.store_slice(packed) } else { odd.store_slice(packed) }
        }
    }
}

/// Returns the even bits of both words, in order.
#[inline(always)]
pub fn pack(words: [u64; 2]) -> u64 {
    let [mut low, mut high] = [words[0] & EVEN, words[1] & EVEN];
    for (step, runs) in RUNS[1..].iter().enumerate() {
        low = (low | low >> (1 << step)) & runs;
        high = (high | high >> (1 << step)) & runs;
    }
    low | high << 32
}

/// Does the reverse of [`pack`].
#[inline(always)]
pub fn unpack(bits: u64) -> [u64; 2] {
    let [mut low, mut high] = [bits & RUNS[5], bits >> 32];
    for (step, runs) in RUNS[..5].iter().enumerate().rev() {
        low = (low | low << (1 << step)) & runs;
        high = (high | high << (1 << step)) & runs;
    }
    [low, high]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_even_bit_has_a_lane() {
        for lane in 0..64 {
            let mut words = [0; 2];
            words[lane / 32] = 1 << (2 * lane % 64);
            assert_eq!(pack(words.map(|word| word | !EVEN)), 1 << lane);
            assert_eq!(unpack(1 << lane), words);
        }
    }
}
