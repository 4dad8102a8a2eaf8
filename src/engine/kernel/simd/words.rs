//! This module tests and filters 16-bit move words with vector instructions, without any board.
//!
//! The encoding puts the moves of one kind of piece, and the captures of one kind, into a few masked ranges of words,
//! which a vector can test many at a time. A [`WordSet`] uses such ranges as a prefilter, and decides the rest with an
//! exact table.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u16x8, u16x32};
use shakmaty::{Bitboard, Role};

use crate::bits::Bits;
use crate::chess::{MoveParts, MoveWord, PieceSet, Special, WordRange};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::cost;
use crate::kernel::replay::positions::BLOCK;
use crate::language::MoveFilter;

/// Splits the words into whole blocks and one last block with the rest, which is padded with [`MoveWord::NONE`].
#[inline(always)]
fn in_blocks(words: &[MoveWord]) -> (&[[u16; BLOCK]], [u16; BLOCK]) {
    let (blocks, rest) = bytemuck::cast_slice::<_, u16>(words).as_chunks::<BLOCK>();
    let mut last = [MoveWord::NONE.0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    (blocks, last)
}

/// Returns, for each of the first `len` words, whether it lies in one of the ranges. `len` may exceed the number of
/// words by one.
pub fn among(level: VectorLevel, words: &[MoveWord], ranges: &[WordRange], len: usize) -> Bits {
    let (blocks, last) = in_blocks(words);
    let mut bits = vec![0; blocks.len() + 1];
    dispatch!(level, simd => {
        // With few ranges, their vectors stay in registers.
        match *ranges {
            [a, b] => blocks_among(simd, blocks, &[a, b], &mut bits),
            [a, b, c] => blocks_among(simd, blocks, &[a, b, c], &mut bits),
            [a, b, c, d] => blocks_among(simd, blocks, &[a, b, c, d], &mut bits),
            _ => blocks_among(simd, blocks, ranges, &mut bits),
        }
        bits[blocks.len()] = block_among(simd, &last, ranges);
    });
    Bits::from_words(bits, len)
}

/// Calls `visit` with the index of each capture and promotion among the words, in order.
#[inline(always)]
pub fn for_each_material_change(level: VectorLevel, words: &[MoveWord], mut visit: impl FnMut(usize)) {
    let (blocks, last) = in_blocks(words);
    dispatch!(level, simd => {
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            for bit in Bits::ones_of(block_among(simd, block, &WordRange::CHANGING_MATERIAL)) {
                visit(index * BLOCK + bit);
            }
        }
    });
}

#[inline(always)]
fn blocks_among<S: Simd>(simd: S, blocks: &[[u16; BLOCK]], ranges: &[WordRange], bits: &mut [u64]) {
    for (bits, block) in bits.iter_mut().zip(blocks) {
        *bits = block_among(simd, block, ranges);
    }
}

#[inline(always)]
fn block_among<S: Simd>(simd: S, block: &[u16; BLOCK], ranges: &[WordRange]) -> u64 {
    let halves = [u16x32::from_slice(simd, &block[..32]), u16x32::from_slice(simd, &block[32..])];
    // A margin is the distance from a word to the end of a range that holds it, and stays 0 if no range does.
    let mut margins = [u16x32::splat(simd, 0); 2];
    for range in ranges {
        for (margin, words) in margins.iter_mut().zip(halves) {
            *margin |= u16x32::splat(simd, range.len).saturating_sub((words - range.first) & range.mask);
        }
    }
    !simd.narrow_mask16x32(margins[0].simd_eq(0), margins[1].simd_eq(0)).to_bitmask()
}

/// Copies the chosen words to the start of `out`, which must be two blocks longer than they need.
#[inline(always)]
pub fn compress<S: Simd>(simd: S, words: &[MoveWord], chosen: &Bits, out: &mut [MoveWord]) {
    /// For each subset of eight words, this holds the byte shuffle that moves those words to the front.
    static SHUFFLES: [[u8; 16]; 256] = {
        let mut shuffles = [[0; 16]; 256];
        let mut index = 0;
        while index < 256 * 8 {
            let (choice, word) = (index / 8, index % 8);
            if choice >> word & 1 == 1 {
                let target = (choice & ((1usize << word) - 1)).count_ones() as usize;
                shuffles[choice][2 * target] = 2 * word as u8;
                shuffles[choice][2 * target + 1] = 2 * word as u8 + 1;
            }
            index += 1;
        }
        shuffles
    };
    let (blocks, last) = in_blocks(words);
    let (out, mut len) = (bytemuck::cast_slice_mut::<_, u16>(out), 0);
    for (block, bits) in blocks.iter().chain([&last]).zip(chosen.words()) {
        let (destination, mut taken_so_far) = (&mut out[len..][..BLOCK + 8], 0);
        len += bits.count_ones() as usize;
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            compress_avx512(avx512, block, *bits, destination);
            continue;
        }
        for (eight, choice) in block.as_chunks::<8>().0.iter().zip(bytemuck::cast_ref::<_, [u8; 8]>(bits)) {
            let taken = u16x8::load_array_ref(simd, eight).swizzle_dyn(SHUFFLES[usize::from(*choice)]);
            taken.store_slice(&mut destination[taken_so_far..][..8]);
            taken_so_far += choice.count_ones() as usize;
        }
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn compress_avx512(avx512: Avx512, block: &[u16; BLOCK], chosen: u64, out: &mut [u16]) {
        let mut taken_so_far = 0;
        for (half, choice) in block.as_chunks::<32>().0.iter().zip([chosen as u32, (chosen >> 32) as u32]) {
            let words = u16x32::load_array_ref(avx512, half).into();
            let taken: u16x32<_> =
                std::arch::x86_64::_mm512_maskz_compress_epi16(choice, words).simd_into(avx512);
            taken.store_slice(&mut out[taken_so_far..][..32]);
            taken_so_far += choice.count_ones() as usize;
        }
    }
);

/// The set of the move words that pass a filter.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct WordSet {
    /// One bit for each possible word.
    bits: [u64; (1 << 16) / 64],
    /// The prefilters, each a list of ranges. Every word of the set lies in some range of each list.
    hulls: Vec<Vec<WordRange>>,
    /// Whether the set has every move that passes the prefilters, apart from some special moves.
    fills_hulls: bool,
}

impl WordSet {
    pub fn new(filter: &MoveFilter) -> WordSet {
        let (mut bits, paths) = ([0; _], filter.paths());
        let (mut movers, mut victims) = (PieceSet::NONE, PieceSet::NONE);
        let (mut has_special, mut has_quiet) = (false, false);
        for quiet in MoveWord::quiet_moves().filter(|&quiet| paths.contains(quiet)) {
            let captures = Role::ALL[..5].iter().map(|&role| MoveParts { captured: Some(role), ..quiet });
            for parts in captures.chain([quiet]).filter(|&parts| filter.passes(parts)) {
                let word = usize::from(parts.word().0);
                bits[word / 64] |= 1 << (word % 64);
                if parts.special == Special::None {
                    movers = movers | PieceSet::piece(parts.role.of(parts.color));
                } else {
                    has_special = true;
                }
                match parts.captured {
                    Some(role) => victims = victims | PieceSet::piece(role.of(!parts.color)),
                    None => has_quiet = true,
                }
            }
        }
        let mut hulls = Vec::new();
        if has_quiet || movers != PieceSet::OCCUPIED {
            hulls.push(WordRange::moving(movers, has_special));
        }
        if !has_quiet {
            hulls.push(WordRange::taking(victims));
        }
        let fills_hulls = paths.from == Bitboard::FULL
            && paths.to == Bitboard::FULL
            && !matches!(filter, MoveFilter::San { .. });
        WordSet { bits, hulls, fills_hulls }
    }

    /// Clears the slots whose words are not in the set.
    pub fn retain(&self, level: VectorLevel, words: &[MoveWord], slots: &mut Bits) {
        let mut in_hulls = true;
        for hull in &self.hulls {
            in_hulls = level.count(slots) * cost::SPARSE_MOVES > slots.len();
            if in_hulls {
                *slots &= &among(level, words, hull, slots.len());
            }
        }
        let mut doubtful = slots.clone();
        if self.fills_hulls && in_hulls {
            doubtful &= &among(level, words, &[WordRange::SPECIAL], slots.len());
        }
        doubtful.retain(|slot| self.bits[usize::from(words[slot].0) / 64] >> (words[slot].0 % 64) & 1 == 0);
        slots.remove(&doubtful);
    }
}
