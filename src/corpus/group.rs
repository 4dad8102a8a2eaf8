//! Consecutive games that are encoded together, on any thread, and then appended in order.

use std::io::{self, Write};
use std::sync::{Arc, LazyLock};

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use bytes::Bytes;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use super::run_encoder::RunEncoder;
use super::skip::Summary;
use super::unit::UNIT_GAMES;
use super::{GameColumn, PlyColumn, PlyRow};
use crate::Result;
use crate::chess::{Game, GameId, Keyword, PIECES, Special, piece_index};

/// A group is closed early at this size, so that huge games need no more memory than usual ones.
const GROUP_BYTES: usize = 32 << 20;
/// Larger row groups share their dictionaries better, and smaller ones spread better over threads.
const PLY_ROW_GROUP: usize = 400_000;

/// A game that was refused: a row of `rejects`.
pub struct Reject {
    pub file: Arc<str>,
    pub line: u64,
    pub reason: String,
    pub pgn: String,
}

impl Reject {
    pub fn schema() -> SchemaRef {
        static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
            let columns = [
                ("file", DataType::Utf8),
                ("line", DataType::Int64),
                ("reason", DataType::Utf8),
                ("pgn", DataType::Utf8),
            ];
            Arc::new(Schema::new(
                columns.map(|(name, data_type)| Field::new(name, data_type, false)).to_vec(),
            ))
        });
        SCHEMA.clone()
    }

    fn batch(rejects: &[Reject]) -> Result<RecordBatch> {
        let text = |text: fn(&Reject) -> &str| -> ArrayRef {
            Arc::new(StringArray::from_iter_values(rejects.iter().map(text)))
        };
        let lines = Arc::new(Int64Array::from_iter_values(rejects.iter().map(|reject| reject.line as i64)));
        let columns = vec![
            text(|reject| &reject.file),
            lines,
            text(|reject| &reject.reason),
            text(|reject| &reject.pgn),
        ];
        Ok(RecordBatch::try_new(Reject::schema(), columns)?)
    }
}

pub struct Group {
    pub(super) first: GameId,
    pub(super) games: Vec<Game>,
    pub(super) rejects: Vec<Reject>,
    bytes: usize,
}

/// The column chunks of one row group of `plies`.
pub type PlyChunks = Vec<(Bytes, ColumnCloseResult)>;

pub struct EncodedGroup {
    pub(super) group: Group,
    pub(super) summaries: Vec<Summary>,
    pub(super) games: Vec<ArrowColumnChunk>,
    pub(super) rejects: Vec<ArrowColumnChunk>,
    pub(super) plies: Vec<PlyChunks>,
}

impl Group {
    pub fn starting_at(first: GameId) -> Group {
        Group { first, games: Vec::new(), rejects: Vec::new(), bytes: 0 }
    }

    pub fn push(&mut self, game: Game) {
        self.bytes += game.tags.bytes()
            + 32 * game.tags.iter().len()
            + 2 * game.words.len()
            + 4 * (game.clocks.len() + game.evals.len());
        self.games.push(game);
    }

    pub fn refuse(&mut self, reject: Reject) {
        self.bytes += reject.pgn.len() + 256;
        self.rejects.push(reject);
    }

    pub fn is_empty(&self) -> bool {
        self.games.is_empty() && self.rejects.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.games.len() >= UNIT_GAMES || self.bytes >= GROUP_BYTES
    }

    /// Takes the games, and leaves the group that follows them.
    pub fn close(&mut self) -> Group {
        std::mem::replace(self, Group::starting_at(GameId(self.first.0 + self.games.len() as u64)))
    }

    pub fn encode(self, lean: bool) -> Result<EncodedGroup> {
        let stretches = if lean { Vec::new() } else { self.ply_row_groups() };
        let (games, (summaries, plies)) = rayon::join(
            || encode_batch(&GameColumn::batch(self.first, &self.games)?),
            || {
                let summaries =
                    self.games.par_iter().with_min_len(1024).map(|game| Summary::of(game.score())).collect();
                (
                    summaries,
                    stretches
                        .into_par_iter()
                        .map(|(first, games)| encode_plies(first, games))
                        .collect::<Result<_>>(),
                )
            },
        );
        let rejects = encode_batch(&Reject::batch(&self.rejects)?)?;
        Ok(EncodedGroup { group: self, summaries, games: games?, rejects, plies: plies? })
    }

    /// Stretches of whole games with about equally many positions.
    fn ply_row_groups(&self) -> Vec<(GameId, &[Game])> {
        let positions = |game: &Game| game.words.len() + 1;
        let total: usize = self.games.iter().map(positions).sum();
        let share = total.div_ceil(total.div_ceil(PLY_ROW_GROUP).max(1));
        let (mut stretches, mut start, mut rows) = (Vec::new(), 0, 0);
        for (place, game) in self.games.iter().enumerate() {
            rows += positions(game);
            if rows >= share || place + 1 == self.games.len() {
                stretches.push((GameId(self.first.0 + start as u64), &self.games[start..=place]));
                (start, rows) = (place + 1, 0);
            }
        }
        stretches
    }
}

pub fn parquet_properties() -> WriterProperties {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(3).unwrap_or_default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_data_page_row_count_limit(usize::MAX)
        .set_offset_index_disabled(true)
        .set_column_dictionary_enabled("game_id".into(), false)
        .set_column_encoding("game_id".into(), Encoding::DELTA_BINARY_PACKED)
        .build()
}

pub fn parquet_writer<W: Write + Send>(
    out: W,
    schema: SchemaRef,
) -> Result<(SerializedFileWriter<W>, ArrowRowGroupWriterFactory)> {
    Ok(ArrowWriter::try_new(out, schema, Some(parquet_properties()))?.into_serialized_writer()?)
}

/// The column chunks of a row group; none for a batch without rows.
fn encode_batch(batch: &RecordBatch) -> Result<Vec<ArrowColumnChunk>> {
    if batch.num_rows() == 0 {
        return Ok(Vec::new());
    }
    let mut leaves = Vec::new();
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        leaves.extend(compute_leaves(field, array)?);
    }
    let writers = parquet_writer(io::sink(), batch.schema())?.1.create_column_writers(0)?;
    let chunks = writers.into_par_iter().zip(leaves).map(|(mut writer, leaf)| {
        writer.write(&leaf)?;
        Ok(writer.close()?)
    });
    chunks.collect()
}

fn encode_plies(first: GameId, games: &[Game]) -> Result<PlyChunks> {
    let mut encoders: Vec<_> = PlyColumn::all().map(|column| (column, RunEncoder::new(column))).collect();
    let first_bitboard = PlyColumn::Pieces(PIECES[0]).index();
    let (mut rows, mut keys, mut done) = (Vec::new(), Vec::new(), 0);
    // A game at a time, so that its rows stay in the cache for all columns.
    for (id, game) in (first.0..).zip(games) {
        rows.clear();
        PlyRow::all(GameId(id), game.score()).for_each(|row| rows.push(row));
        for (column, encoder) in
            encoders.iter_mut().filter(|(column, _)| !matches!(column, PlyColumn::Pieces(_)))
        {
            let is_constant = match column {
                PlyColumn::Clock => game.clocks.is_empty(),
                PlyColumn::EvalCentipawns | PlyColumn::EvalMate => game.evals.is_empty(),
                _ => *column == PlyColumn::GameId,
            };
            keys.clear();
            column.keys(if is_constant { &rows[..1] } else { &rows }, &mut keys);
            encoder.push(done, &keys);
        }
        // The move says which bitboards change, so the others are not even looked at.
        for (row, PlyRow { position, .. }) in (done..).zip(&rows) {
            let mut update = |piece| {
                encoders[first_bitboard + piece_index(piece)]
                    .1
                    .set(row, position.state.planes.pieces(piece).0)
            };
            match position.last_move.parts().filter(|parts| parts.special == Special::None) {
                Some(parts) => {
                    update(parts.role.of(parts.color));
                    parts.captured.into_iter().for_each(|role| update(role.of(!parts.color)));
                }
                None => PIECES.into_iter().for_each(update),
            }
        }
        done += rows.len() as u32;
    }
    let schema = ArrowSchemaConverter::new().convert(&PlyColumn::stored_schema())?;
    encoders
        .iter()
        .zip(schema.columns())
        .map(|((_, encoder), descriptor)| Ok(encoder.finish(done, descriptor.clone())?))
        .collect()
}
