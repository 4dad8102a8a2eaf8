//! This module encodes games as one row group of the games Parquet file.
//!
//! It takes the games a few at a time, so that they are still in the processor's cache for the last column. The general
//! Parquet writer encodes all columns but `tags`, which has a [`TagsEncoder`].

use std::io;

use arrow::datatypes::Field;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::ColumnDescPtr;
use plyscan_engine::chess::{Game, GameId};

use super::column_chunk::{ChunkEncoder, EncodedColumn};
use super::parquet_writer;
use super::tags_encoder::TagsEncoder;
use crate::Result;
use crate::columns::{GameColumn, from_parquet};
use crate::corpus::storage::sink::Sink;

pub struct GamesEncoder<'a> {
    /// The columns before `tags`, which is the last.
    columns: Vec<(GameColumn, Field, ArrowColumnWriter)>,
    tags: TagsEncoder<'a>,
    tag_leaves: Vec<ColumnDescPtr>,
}

/// The column chunks of one row group of `games`.
pub struct GameChunks {
    columns: Vec<ArrowColumnChunk>,
    tags: Vec<EncodedColumn>,
}

impl<'a> GamesEncoder<'a> {
    pub fn with_capacity(games: usize) -> Result<GamesEncoder<'a>> {
        let (file, factory) = parquet_writer(io::sink(), GameColumn::stored_schema())?;
        let writers = factory.create_column_writers(0).map_err(from_parquet)?;
        let plain = GameColumn::stored().take_while(|&column| column != GameColumn::Tags);
        let columns: Vec<_> =
            plain.zip(writers).map(|(column, writer)| (column, column.field(), writer)).collect();
        let tag_leaves = file.schema_descr().columns()[columns.len()..].to_vec();
        Ok(GamesEncoder { columns, tags: TagsEncoder::with_capacity(games), tag_leaves })
    }

    /// Appends some games. `ids` has the id of each.
    pub fn push(&mut self, ids: &[GameId], games: &'a [Game]) -> Result<()> {
        games.iter().for_each(|game| self.tags.push(&game.tags));
        for (column, field, writer) in &mut self.columns {
            for leaf in compute_leaves(field, &column.array(ids, games)?).map_err(from_parquet)? {
                writer.write(&leaf).map_err(from_parquet)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<GameChunks> {
        let finish = || {
            let columns = self.columns.into_iter().map(|(_, _, writer)| writer.close());
            let mut encoder = ChunkEncoder::new()?;
            let tags = self.tags.finish().into_iter().zip(self.tag_leaves);
            Ok(GameChunks {
                columns: columns.collect::<Result<_, _>>()?,
                tags: tags.map(|(pages, leaf)| encoder.encode(pages, leaf)).collect::<Result<_, _>>()?,
            })
        };
        finish().map_err(from_parquet)
    }
}

impl GameChunks {
    pub fn append_to(self, group: &mut SerializedRowGroupWriter<'_, Sink>) -> Result<(), ParquetError> {
        self.columns.into_iter().try_for_each(|chunk| chunk.append_to_row_group(group))?;
        self.tags.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))
    }
}
