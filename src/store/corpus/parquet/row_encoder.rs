//! This module encodes a column of the plies Parquet file whose value changes at nearly every row, such as the move.
//!
//! Each value arrives as an integer key that must fit in 16 bits, so the dictionary needs no hashing. The dictionary
//! indices are written as one literal run, as run-length encoding would gain nothing.

use std::cmp::Reverse;

use super::column_chunk::{ChunkContents, definition_levels, index_bytes, write_varint};
use crate::columns::PlyColumn;

const KEYS: usize = 1 << 16;

#[derive(Default)]
pub struct RowEncoder {
    /// The keys of the rows that are not null.
    keys: Vec<u16>,
    /// The runs of null and non-null rows. Each is a flag that is true for non-null rows, and a length.
    null_runs: Vec<(bool, u32)>,
}

impl RowEncoder {
    /// Appends the keys of some rows. Only the first key may stand for NULL, and the others must fit in 16 bits.
    #[inline(always)]
    pub fn push(&mut self, column: PlyColumn, keys: &[u64]) {
        let nulls = usize::from(keys.first().is_some_and(|&key| column.is_null(key)));
        self.keys.extend(keys[nulls..].iter().map(|&key| key as u16));
        if column.is_nullable() {
            self.null_runs.extend([(false, nulls as u32), (true, (keys.len() - nulls) as u32)]);
        }
    }

    #[inline(always)]
    pub fn finish(mut self, column: PlyColumn) -> ChunkContents {
        let keys = if column == PlyColumn::Move {
            self.rank_keys()
        } else {
            // The keys are small counts, so each key serves as its own dictionary index.
            (0..=self.keys.iter().copied().max().unwrap_or(0).into()).collect()
        };
        let mut data =
            if column.is_nullable() { definition_levels(self.null_runs.into_iter()) } else { Vec::new() };
        // The indices form one literal run, which Parquet counts in groups of eight.
        self.keys.resize(self.keys.len().next_multiple_of(8), 0);
        let (groups, _) = self.keys.as_chunks::<8>();
        let bits = if keys.len() <= 2 { 1 } else { 8 * index_bytes(keys.len()) as u8 };
        data.push(bits);
        write_varint((groups.len() as u32) << 1 | 1, &mut data);
        match bits {
            1 => data.extend(
                groups.iter().map(|group| group.iter().rev().fold(0, |byte, &bit| byte << 1 | bit as u8)),
            ),
            8 => data.extend(self.keys.iter().map(|&index| index as u8)),
            _ => data.extend_from_slice(bytemuck::cast_slice(&self.keys)),
        }
        ChunkContents { keys, data }
    }

    /// Replaces each key by its dictionary index, and returns the dictionary. The most frequent keys come first, so the
    /// high bytes of the indices compress well.
    fn rank_keys(&mut self) -> Vec<u64> {
        let mut uses = vec![0u32; KEYS];
        self.keys.iter().for_each(|&key| uses[usize::from(key)] += 1);
        let mut order: Vec<usize> = (0..KEYS).filter(|&key| uses[key] > 0).collect();
        order.sort_by_key(|&key| Reverse(uses[key]));
        let mut ranks = vec![0; KEYS];
        (0..=u16::MAX).zip(&order).for_each(|(rank, &key)| ranks[key] = rank);
        self.keys.iter_mut().for_each(|key| *key = ranks[usize::from(*key)]);
        order.into_iter().map(|key| key as u64).collect()
    }
}
