//! This module assembles a column chunk of the plies Parquet file from a dictionary and indices that are already
//! encoded.
//!
//! A chunk always has one dictionary page and one data page, both compressed with zstd. The dictionary is given as
//! 64-bit keys, which [`PlyColumn`] translates into values.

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

use crate::columns::PlyColumn;

const ZSTD_LEVEL: i32 = 1;

pub struct ChunkContents {
    /// The keys of the dictionary's values, in the order of the dictionary.
    pub keys: Vec<u64>,
    /// The uncompressed data page: the definition levels if the column is nullable, and then the dictionary indices.
    pub data: Vec<u8>,
}

impl ChunkContents {
    pub fn encode(
        self,
        column: PlyColumn,
        rows: u32,
        descriptor: ColumnDescPtr,
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let ChunkContents { keys, data } = self;
        let entries = plain(column, &keys);
        let compress = |bytes: &[u8]| zstd::bulk::compress(bytes, ZSTD_LEVEL).map(Bytes::from);
        let mut chunk = TrackedWrite::new(Vec::new());
        let mut pages = SerializedPageWriter::new(&mut chunk);
        let page = Page::DictionaryPage {
            buf: compress(&entries)?,
            num_values: keys.len() as u32,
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
        if column == PlyColumn::GameId {
            let bound = |key: Option<&u64>| key.map(|&id| id as i64);
            metadata = metadata.set_statistics(Statistics::int64(
                bound(keys.first()),
                bound(keys.last()),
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
    let mut levels = vec![0; 4];
    for (is_defined, len) in runs.filter(|&(_, len)| len > 0) {
        write_varint(len << 1, &mut levels);
        levels.push(is_defined.into());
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
