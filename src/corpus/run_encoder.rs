//! Parquet column chunks for `plies`, made from runs of equal keys.
//!
//! A move changes one or two of twelve bitboards. The general writer looks at every value of
//! every column; this one hashes and stores only the changes, as a dictionary and RLE runs.

use std::cmp::Reverse;

use arrow::datatypes::DataType;
use bytes::Bytes;
use foldhash::HashMap;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::columns::PlyColumn;

const ZSTD_LEVEL: i32 = 1;

/// Stands in for the index of NULL.
const NULL: u32 = u32::MAX;
/// Keys below this are looked up in a table, and not hashed.
const SMALL: usize = 1 << 16;

pub struct RunEncoder {
    column: PlyColumn,
    /// The keys in the order in which they came.
    keys: Vec<u64>,
    /// For each small key, one more than its index; or 0.
    small: Vec<u32>,
    large: HashMap<u64, u32>,
    /// The index of each run. In a column that changes at nearly every row, each row is a run.
    indices: Vec<u32>,
    /// The first row of each run, unless each row is one.
    starts: Option<Vec<u32>>,
    last_key: Option<u64>,
}

impl RunEncoder {
    pub fn new(column: PlyColumn) -> RunEncoder {
        use PlyColumn::{HalfmoveClock, Move, MoveNumber, Ply, SideToMove};
        let starts = (!matches!(column, Ply | SideToMove | HalfmoveClock | MoveNumber | Move)).then(Vec::new);
        let small = if starts.is_none() { vec![0; SMALL] } else { Vec::new() };
        RunEncoder {
            column,
            keys: Vec::new(),
            small,
            large: HashMap::default(),
            indices: Vec::new(),
            starts,
            last_key: None,
        }
    }

    /// The keys of the rows from `first_row` on.
    pub fn push(&mut self, first_row: u32, keys: &[u64]) {
        if self.starts.is_some() {
            for (row, &key) in (first_row..).zip(keys) {
                self.set(row, key);
            }
            return;
        }
        let mut indices = std::mem::take(&mut self.indices);
        indices.extend(keys.iter().map(|&key| self.index(key)));
        self.indices = indices;
    }

    /// The key from `row` on, until it is set again. Not for a column whose rows are its runs.
    #[inline(always)]
    pub fn set(&mut self, row: u32, key: u64) {
        if self.last_key != Some(key) {
            self.last_key = Some(key);
            let index = self.index(key);
            self.indices.push(index);
            self.starts.get_or_insert_default().push(row);
        }
    }

    #[inline(always)]
    fn index(&mut self, key: u64) -> u32 {
        let known = match usize::try_from(key).ok().and_then(|key| self.small.get_mut(key)) {
            Some(known) => known,
            None if self.column.is_null(key) => return NULL,
            None => self.large.entry(key).or_insert(0),
        };
        if *known == 0 {
            self.keys.push(key);
            *known = self.keys.len() as u32;
        }
        *known - 1
    }

    /// Each run's index and length.
    #[inline(always)]
    fn for_each_run(&self, rows: u32, mut visit: impl FnMut(u32, u32)) {
        match &self.starts {
            None => self.indices.iter().for_each(|&index| visit(index, 1)),
            Some(starts) => {
                for (run, (&index, start)) in self.indices.iter().zip(starts).enumerate() {
                    visit(index, starts.get(run + 1).unwrap_or(&rows) - start);
                }
            }
        }
    }

    /// The keys in the order of the dictionary. Where they recur often, the commonest come first,
    /// which makes the high bytes of the indices cheap. Otherwise neighbours stay alike, as they came.
    fn dictionary_order(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.keys.len() as u32).collect();
        if self.keys.len() > 256 && self.keys.len() * 6 < self.indices.len() {
            let mut uses = vec![0u32; self.keys.len() + 1];
            for &index in &self.indices {
                // The last count is that of NULL.
                uses[self.keys.len().min(index as usize)] += 1;
            }
            order.sort_unstable_by_key(|&index| (Reverse(uses[index as usize]), index));
        }
        order
    }

    /// A dictionary page and one data page.
    pub fn finish(&self, rows: u32, descriptor: ColumnDescPtr) -> Result<(Bytes, ColumnCloseResult)> {
        let order = self.dictionary_order();
        let (mut ranks, mut entries) = (vec![0; order.len()], Vec::new());
        for (rank, &index) in (0..).zip(&order) {
            ranks[index as usize] = rank;
            self.write_plain(self.keys[index as usize], &mut entries);
        }
        let (mut data, values) = self.definition_levels(rows);
        self.write_indices(rows, values, &ranks, &mut data);

        let compress = |bytes: &[u8]| zstd::bulk::compress(bytes, ZSTD_LEVEL).map(Bytes::from);
        let mut chunk = TrackedWrite::new(Vec::new());
        let mut pages = SerializedPageWriter::new(&mut chunk);
        let page = Page::DictionaryPage {
            buf: compress(&entries)?,
            num_values: order.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        let first = pages.write_page(CompressedPage::new(page, entries.len()))?;
        let page = Page::DataPage {
            buf: compress(&data)?,
            num_values: rows,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let second = pages.write_page(CompressedPage::new(page, data.len()))?;
        let bytes = Bytes::from(chunk.into_inner()?);

        let mut metadata = ColumnChunkMetaData::builder(descriptor)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_compression(Compression::ZSTD(ZstdLevel::try_new(ZSTD_LEVEL)?))
            .set_num_values(rows.into())
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(second.offset as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size((first.uncompressed_size + second.uncompressed_size) as i64);
        if self.column == PlyColumn::GameId {
            let bound = |key: Option<&u64>| key.map(|&id| id as i64);
            metadata = metadata.set_statistics(Statistics::int64(
                bound(self.keys.first()),
                bound(self.keys.last()),
                None,
                Some(0),
                false,
            ));
        }
        let closed = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows.into(),
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, closed))
    }

    /// Which rows are not null, behind the length of that list; and how many they are.
    fn definition_levels(&self, rows: u32) -> (Vec<u8>, u32) {
        if !self.column.is_nullable() {
            return (Vec::new(), rows);
        }
        let (mut levels, mut values, mut stretch) = (vec![0; 4], 0, (false, 0));
        let mut close = |(defined, len): (bool, u32)| {
            if len > 0 {
                write_varint(len << 1, &mut levels);
                levels.push(defined.into());
                values += if defined { len } else { 0 };
            }
        };
        self.for_each_run(rows, |index, len| {
            if stretch.0 != (index != NULL) {
                close(std::mem::replace(&mut stretch, (index != NULL, 0)));
            }
            stretch.1 += len;
        });
        close(stretch);
        let len = levels.len() as u32 - 4;
        levels[..4].copy_from_slice(&len.to_le_bytes());
        (levels, values)
    }

    /// Indices take whole bytes, which zstd compresses better than packed bits.
    fn write_indices(&self, rows: u32, values: u32, ranks: &[u32], out: &mut Vec<u8>) {
        let width = (ranks.len().max(2) - 1).ilog2() as usize / 8 + 1;
        out.push(width as u8 * 8);
        if self.indices.len() * 2 <= values as usize || values == 0 {
            return self.for_each_run(rows, |index, len| {
                if let Some(rank) = ranks.get(index as usize) {
                    write_varint(len << 1, out);
                    out.extend_from_slice(&rank.to_le_bytes());
                    out.truncate(out.len() - 4 + width);
                }
            });
        }
        // One literal run, in groups of eight.
        write_varint(values.div_ceil(8) << 1 | 1, out);
        let (mut at, end) = (out.len(), out.len() + values.next_multiple_of(8) as usize * width);
        out.resize(end + 4, 0);
        let bytes = &mut out[..];
        self.for_each_run(rows, |index, len| {
            let Some(rank) = ranks.get(index as usize) else { return };
            for _ in 0..len {
                bytes[at..at + 4].copy_from_slice(&rank.to_le_bytes());
                at += width;
            }
        });
        out.truncate(end);
    }

    fn write_plain(&self, key: u64, out: &mut Vec<u8>) {
        match self.column.data_type() {
            DataType::Int32 => out.extend((key as i32).to_le_bytes()),
            DataType::Utf8 => {
                let text = self.column.text(key);
                out.extend((text.len() as u32).to_le_bytes());
                out.extend(text.as_bytes());
            }
            _ => out.extend(key.to_le_bytes()),
        }
    }
}

#[inline]
fn write_varint(mut value: u32, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::AsArray;
    use arrow::datatypes::UInt64Type;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

    use super::super::parquet::parquet_writer;
    use super::*;
    use crate::chess::{Keyword, PIECES};

    fn read_back(keys: &[u64]) -> Vec<u64> {
        let column = PlyColumn::Pieces(PIECES[0]);
        let schema = PlyColumn::stored_schema().project(&[column.index()]).unwrap();
        let (mut file, _) = parquet_writer(Vec::new(), Arc::new(schema)).unwrap();
        let mut encoder = RunEncoder::new(column);
        encoder.push(0, keys);
        let (chunk, closed) = encoder.finish(keys.len() as u32, file.schema_descr().column(0)).unwrap();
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
