//! Parquet column chunks for `plies`, made from runs of equal keys.
//!
//! A move changes one or two of twelve bitboards. The general writer looks at every value of
//! every column; this one hashes and stores only the changes, as a dictionary and RLE runs.

use arrow::datatypes::DataType;
use bytes::Bytes;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::PlyColumn;

const ZSTD_LEVEL: i32 = 1;

pub struct RunEncoder {
    column: PlyColumn,
    /// The key of each run, and its first row.
    runs: Vec<(u64, u32)>,
    rows: u32,
}

impl RunEncoder {
    pub fn new(column: PlyColumn) -> RunEncoder {
        RunEncoder { column, runs: Vec::new(), rows: 0 }
    }

    /// `spare` is any buffer, kept by the caller so that it is allocated once.
    pub fn push(&mut self, keys: &[u64], spare: &mut Vec<(u64, u32)>) {
        let Some(first) = keys.first() else { return };
        let mut previous = self.runs.last().map_or(!first, |&(key, _)| key);
        spare.resize(spare.len().max(keys.len()), (0, 0));
        let mut changes = 0;
        // Every key is written and few are kept, because a branch here cannot be predicted.
        for (row, &key) in (self.rows..).zip(keys) {
            spare[changes] = (key, row);
            changes += usize::from(key != previous);
            previous = key;
        }
        self.runs.extend_from_slice(&spare[..changes]);
        self.rows += keys.len() as u32;
    }

    fn runs(&self) -> impl Iterator<Item = (u64, u32)> {
        let ends = self.runs.iter().skip(1).map(|&(_, start)| start).chain([self.rows]);
        self.runs.iter().zip(ends).map(|(&(key, start), end)| (key, end - start))
    }

    /// A dictionary page and one data page.
    pub fn finish(&self, descriptor: ColumnDescPtr) -> Result<(Bytes, ColumnCloseResult)> {
        let mut dictionary = IndexSet::with_hasher(FixedState::default());
        let known = self.runs().filter(|&(key, _)| !self.column.is_null(key));
        let indices: Vec<(u32, u32)> =
            known.map(|(key, len)| (dictionary.insert_full(key).0 as u32, len)).collect();
        let values: u32 = indices.iter().map(|&(_, len)| len).sum();
        let mut data = self.definition_levels();
        write_indices(&indices, values, dictionary.len(), &mut data);
        let mut entries = Vec::new();
        dictionary.iter().for_each(|&key| self.write_plain(key, &mut entries));

        let compress = |bytes: &[u8]| zstd::bulk::compress(bytes, ZSTD_LEVEL).map(Bytes::from);
        let mut chunk = TrackedWrite::new(Vec::new());
        let mut pages = SerializedPageWriter::new(&mut chunk);
        let page = Page::DictionaryPage {
            buf: compress(&entries)?,
            num_values: dictionary.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        let first = pages.write_page(CompressedPage::new(page, entries.len()))?;
        let page = Page::DataPage {
            buf: compress(&data)?,
            num_values: self.rows,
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
            .set_num_values(self.rows.into())
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(second.offset as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size((first.uncompressed_size + second.uncompressed_size) as i64);
        if self.column == PlyColumn::GameId {
            let bound = |key: Option<&u64>| key.map(|&id| id as i64);
            metadata = metadata.set_statistics(Statistics::int64(
                bound(dictionary.first()),
                bound(dictionary.last()),
                None,
                Some(0),
                false,
            ));
        }
        let closed = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: self.rows.into(),
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, closed))
    }

    /// Which rows are not null, behind the length of that list.
    fn definition_levels(&self) -> Vec<u8> {
        if !self.column.is_nullable() {
            return Vec::new();
        }
        let mut stretches: Vec<(bool, u32)> = Vec::new();
        for (key, len) in self.runs() {
            let defined = !self.column.is_null(key);
            match stretches.last_mut() {
                Some(last) if last.0 == defined => last.1 += len,
                _ => stretches.push((defined, len)),
            }
        }
        let mut levels = vec![0; 4];
        for (defined, len) in stretches {
            write_varint(len << 1, &mut levels);
            levels.push(defined.into());
        }
        let len = levels.len() as u32 - 4;
        levels[..4].copy_from_slice(&len.to_le_bytes());
        levels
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

/// Indices take whole bytes, which zstd compresses better than packed bits.
fn write_indices(runs: &[(u32, u32)], values: u32, distinct: usize, out: &mut Vec<u8>) {
    let width = (distinct.max(2) - 1).ilog2() as usize / 8 + 1;
    out.push(width as u8 * 8);
    let put = |index: u32, out: &mut Vec<u8>| {
        out.extend_from_slice(&index.to_le_bytes());
        out.truncate(out.len() - 4 + width);
    };
    if runs.len() * 3 <= values as usize || runs.is_empty() {
        for &(index, len) in runs {
            write_varint(len << 1, out);
            put(index, out);
        }
    } else {
        // One literal run, in groups of eight.
        write_varint(values.div_ceil(8) << 1 | 1, out);
        let end = out.len() + values.next_multiple_of(8) as usize * width;
        runs.iter().for_each(|&(index, len)| (0..len).for_each(|_| put(index, out)));
        out.resize(end, 0);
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
