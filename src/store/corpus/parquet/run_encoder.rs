//! This module encodes a column of the plies Parquet file whose value stays the same for runs of rows.
//!
//! A move changes only a few of the twelve bitboards. The general Parquet writer looks at every value of every column,
//! whereas this encoder hashes and stores only the changes, as a dictionary and RLE runs. Each value arrives as a
//! 64-bit key.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::column_chunk::{ChunkContents, definition_levels, index_bytes, write_varint};
use crate::columns::PlyColumn;

/// The dictionary index that marks a run of NULL.
const NULL: u32 = u32::MAX;
/// The header of a run that is shorter than this takes one byte.
const SHORT_RUN: u32 = 64;

#[derive(Default)]
pub struct RunEncoder {
    /// The key of each run, and its first row.
    runs: Vec<(u64, u32)>,
}

impl RunEncoder {
    pub fn with_capacity(runs: usize) -> RunEncoder {
        RunEncoder { runs: Vec::with_capacity(runs) }
    }

    /// Appends the keys of the rows from `first_row` on.
    #[inline(always)]
    pub fn push(&mut self, first_row: u32, keys: &[u64]) {
        let mut last = self.runs.last().map(|&(key, _)| key);
        for (row, &key) in (first_row..).zip(keys) {
            if last.replace(key) != Some(key) {
                self.runs.push((key, row));
            }
        }
    }

    /// Gives `key` to the rows from `row` on, which must not be before the first row of the last run.
    #[inline(always)]
    pub fn set(&mut self, row: u32, key: u64) {
        self.runs.pop_if(|&mut (_, first_row)| first_row == row);
        self.push(row, &[key]);
    }

    /// Begins a run of `key` at `row` if `has_changed`, without a branch on that. The row must be past the first row of
    /// the last run.
    #[inline(always)]
    pub fn begin_run_if(&mut self, has_changed: bool, row: u32, key: u64) {
        self.runs.push((key, row));
        self.runs.truncate(self.runs.len() - usize::from(!has_changed));
    }

    /// Builds the dictionary and the data page. The keys of a column are hashed all at once here, so that its hash
    /// table stays in the cache.
    pub fn finish(self, column: PlyColumn, rows: u32) -> ChunkContents {
        let mut index_by_key: HashMap<u64, u32> =
            HashMap::with_capacity_and_hasher(self.runs.len() / 4, Default::default());
        let (mut keys, mut uses) = (Vec::new(), Vec::new());
        let ends = self.runs.iter().skip(1).map(|&(_, row)| row).chain([rows]);
        let mut indexed = |(&(key, first), end): (&(u64, u32), u32)| {
            if column.is_null(key) {
                return (NULL, end - first);
            }
            let index = *index_by_key.entry(key).or_insert_with(|| {
                keys.push(key);
                uses.push(0u32);
                keys.len() as u32 - 1
            });
            uses[index as usize] += 1;
            (index, end - first)
        };
        let mut runs: Vec<(u32, u32)> = self.runs.iter().zip(ends).map(&mut indexed).collect();

        let mut data = Vec::new();
        if column.is_nullable() {
            let alike = runs.chunk_by(|a, b| (a.0 == NULL) == (b.0 == NULL));
            data =
                definition_levels(alike.map(|runs| (runs[0].0 != NULL, runs.iter().map(|run| run.1).sum())));
            runs.retain(|&(index, _)| index != NULL);
        }
        // If keys recur often, the most frequent come first, so the high bytes of the indices compress well. Otherwise
        // the keys stay in order of appearance, which keeps similar values next to each other.
        if keys.len() > 256 && keys.len() * 6 < runs.len() {
            let mut order: Vec<u32> = (0..keys.len() as u32).collect();
            order.sort_by_key(|&index| Reverse(uses[index as usize]));
            let mut ranks = uses;
            (0..).zip(&order).for_each(|(rank, &index)| ranks[index as usize] = rank);
            runs.iter_mut().for_each(|(index, _)| *index = ranks[*index as usize]);
            keys = order.iter().map(|&index| keys[index as usize]).collect();
        }
        write_indices(&runs, index_bytes(keys.len()), &mut data);
        ChunkContents { keys, data }
    }
}

/// Writes dictionary indices of `width` bytes in Parquet's hybrid of RLE and bit packing. Each of `runs` is an index
/// and a length. An index is appended as four bytes, and the excess bytes are then cut off.
fn write_indices(runs: &[(u32, u32)], width: usize, out: &mut Vec<u8>) {
    let values: u32 = runs.iter().map(|&(_, len)| len).sum();
    let put = |index: u32, out: &mut Vec<u8>| {
        out.extend_from_slice(&index.to_le_bytes());
        out.truncate(out.len() - 4 + width);
    };
    out.push(width as u8 * 8);
    if runs.len() * 2 <= values as usize {
        out.reserve(runs.len() * (1 + width));
        for &(index, len) in runs {
            if len < SHORT_RUN {
                // The length takes one byte, so it is appended together with the index.
                out.extend_from_slice(&(u64::from(index) << 8 | u64::from(len) << 1).to_le_bytes());
                out.truncate(out.len() - 7 + width);
            } else {
                write_varint(len << 1, out);
                put(index, out);
            }
        }
    } else {
        // The indices form one literal run, which Parquet counts in groups of eight.
        write_varint(values.div_ceil(8) << 1 | 1, out);
        for &(index, len) in runs.iter().chain(&[(0, values.wrapping_neg() % 8)]) {
            (0..len).for_each(|_| put(index, out));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::AsArray;
    use arrow::datatypes::UInt64Type;
    use bytes::Bytes;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
    use plyscan_engine::chess::{Keyword, PIECES};

    use super::*;
    use crate::corpus::parquet::column_chunk::ChunkEncoder;
    use crate::corpus::parquet::parquet_writer;

    fn read_back(keys: &[u64]) -> Vec<u64> {
        let column = PlyColumn::Pieces(PIECES[0]);
        let schema = PlyColumn::stored_schema().project(&[column.index()]).unwrap();
        let (mut file, _) = parquet_writer(Vec::new(), Arc::new(schema)).unwrap();
        let mut encoder = RunEncoder::default();
        encoder.push(0, keys);
        let pages = encoder.finish(column, keys.len() as u32).into_pages(column, keys.len() as u32);
        let (chunk, closed) =
            ChunkEncoder::new().unwrap().encode(pages, file.schema_descr().column(0)).unwrap();
        let mut row_group = file.next_row_group().unwrap();
        row_group.append_column(&chunk, closed).unwrap();
        row_group.close().unwrap();

        let bytes = Bytes::from(file.into_inner().unwrap());
        let batch = ParquetRecordBatchReader::try_new(bytes, keys.len()).unwrap().next().unwrap().unwrap();
        batch.column(0).as_primitive::<UInt64Type>().values().to_vec()
    }

    #[test]
    fn indices_of_every_width_are_read_back_as_literals_and_as_runs() {
        for distinct in [1, 256, 257, 65_536, 65_537u64] {
            for run in [1, 3] {
                let keys: Vec<u64> = (0..distinct * run).map(|row| (row / run) << 8).collect();
                assert!(read_back(&keys) == keys, "{distinct} keys in runs of {run}");
            }
        }
    }
}
