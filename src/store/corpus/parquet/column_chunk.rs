//! This module assembles a Parquet column chunk from a dictionary and indices that are already encoded.
//!
//! A chunk always has one dictionary page and one data page, both compressed with zstd. For the plies Parquet file, the
//! dictionary is given as 64-bit keys, which [`PlyColumn`] translates into values.

use arrow::datatypes::DataType;
use bytes::Bytes;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;
use zstd::bulk::Compressor;

use crate::columns::PlyColumn;

const ZSTD_LEVEL: i32 = 1;

pub struct ChunkContents {
    /// The keys of the dictionary's values, in the order of the dictionary.
    pub keys: Vec<u64>,
    /// The uncompressed data page: the definition levels if the column is nullable, and then the dictionary indices.
    pub data: Vec<u8>,
}

impl ChunkContents {
    pub fn into_pages(self, column: PlyColumn, rows: u32) -> Pages {
        let ChunkContents { keys, data } = self;
        let bound = |key: Option<&u64>| key.map(|&id| id as i64);
        let statistics = (column == PlyColumn::GameId)
            .then(|| Statistics::int64(bound(keys.first()), bound(keys.last()), None, Some(0), false));
        Pages {
            dictionary: plain(column, &keys),
            entries: keys.len() as u32,
            data,
            values: rows,
            rows,
            statistics,
        }
    }
}

/// The bytes of a column chunk, and its entry for the file's footer.
pub type EncodedColumn = (Bytes, ColumnCloseResult);

/// The two pages of a chunk before they are compressed.
pub struct Pages {
    /// The dictionary's values in Parquet's PLAIN encoding.
    pub dictionary: Vec<u8>,
    /// The number of values in the dictionary.
    pub entries: u32,
    /// Any repetition and definition levels, and then the dictionary indices.
    pub data: Vec<u8>,
    /// The number of levels in `data`. It exceeds `rows` only in a nested column.
    pub values: u32,
    pub rows: u32,
    pub statistics: Option<Statistics>,
}

/// A compressor of pages. It keeps zstd's tables from one chunk to the next.
pub struct ChunkEncoder(Compressor<'static>);

impl ChunkEncoder {
    pub fn new() -> Result<ChunkEncoder> {
        Ok(ChunkEncoder(Compressor::new(ZSTD_LEVEL)?))
    }

    pub fn encode(&mut self, pages: Pages, descriptor: ColumnDescPtr) -> Result<EncodedColumn> {
        let Pages { dictionary, entries, data, values, rows, statistics } = pages;
        let (packed_dictionary, packed_data) = (self.0.compress(&dictionary)?, self.0.compress(&data)?);
        let mut chunk =
            TrackedWrite::new(Vec::with_capacity(packed_dictionary.len() + packed_data.len() + 128));
        let mut writer = SerializedPageWriter::new(&mut chunk);
        let page = Page::DictionaryPage {
            buf: packed_dictionary.into(),
            num_values: entries,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        let first = writer.write_page(CompressedPage::new(page, dictionary.len()))?;
        let page = Page::DataPage {
            buf: packed_data.into(),
            num_values: values,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let second = writer.write_page(CompressedPage::new(page, data.len()))?;
        let bytes = Bytes::from(chunk.into_inner()?);

        let mut metadata = ColumnChunkMetaData::builder(descriptor)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_compression(Compression::ZSTD(ZstdLevel::try_new(ZSTD_LEVEL)?))
            .set_num_values(values.into())
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(second.offset as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size((first.uncompressed_size + second.uncompressed_size) as i64);
        if let Some(statistics) = statistics {
            metadata = metadata.set_statistics(statistics);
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
}

/// Encodes the values of these keys in Parquet's PLAIN encoding.
fn plain(column: PlyColumn, keys: &[u64]) -> Vec<u8> {
    match column.data_type() {
        DataType::Int32 => keys.iter().flat_map(|&key| (key as i32).to_le_bytes()).collect(),
        DataType::Utf8 => {
            let mut bytes = Vec::new();
            for text in keys.iter().map(|&key| column.text(key)) {
                bytes.extend((text.len() as u32).to_le_bytes());
                bytes.extend(text.as_bytes());
            }
            bytes
        }
        _ => bytemuck::cast_slice(keys).to_vec(),
    }
}

/// Encodes Parquet's definition levels, which say which rows are not null, with their length as a prefix. Each item of
/// the input is a run of rows: whether they are non-null, and how many they are.
pub fn definition_levels(runs: impl Iterator<Item = (bool, u32)>) -> Vec<u8> {
    levels(runs.map(|(is_defined, len)| (is_defined.into(), len)))
}

/// Encodes repetition or definition levels, with their length as a prefix. Each item of the input is a level, and the
/// number of values that have it.
pub fn levels(runs: impl Iterator<Item = (u8, u32)>) -> Vec<u8> {
    let mut levels = vec![0; 4];
    for (level, len) in runs.filter(|&(_, len)| len > 0) {
        write_varint(len << 1, &mut levels);
        levels.push(level);
    }
    let len = levels.len() as u32 - 4;
    levels[..4].copy_from_slice(&len.to_le_bytes());
    levels
}

/// Returns the bytes per index for a dictionary of this many keys. Indices take whole bytes, which zstd compresses
/// better than packed bits.
pub fn index_bytes(keys: usize) -> usize {
    (keys.max(2) - 1).ilog2() as usize / 8 + 1
}

#[inline]
pub fn write_varint(mut value: u32, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
