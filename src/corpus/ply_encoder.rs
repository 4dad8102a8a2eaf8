//! Games as one row group of the plies Parquet.

use bytes::Bytes;
use parquet::arrow::ArrowSchemaConverter;
use parquet::column::writer::ColumnCloseResult;

use super::run_encoder::RunEncoder;
use crate::Result;
use crate::chess::{Game, GameId, Keyword, PIECES, Special, piece_index};
use crate::columns::{PlyColumn, PlyRow};

/// The column chunks of one row group of `plies`.
pub type PlyChunks = Vec<(Bytes, ColumnCloseResult)>;

pub fn encode_plies(ids: &[GameId], games: &[Game]) -> Result<PlyChunks> {
    let mut encoders: Vec<_> = PlyColumn::all().map(|column| (column, RunEncoder::new(column))).collect();
    let first_bitboard = PlyColumn::Pieces(PIECES[0]).index();
    let (mut rows, mut keys, mut done) = (Vec::new(), Vec::new(), 0);
    // A game at a time, so that its rows stay in the cache for all columns.
    for (&id, game) in ids.iter().zip(games) {
        rows.clear();
        PlyRow::all(id, game.score()).for_each(|row| rows.push(row));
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
                    if let Some(role) = parts.captured {
                        update(role.of(!parts.color));
                    }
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
