//! This module encodes games as one row group of the plies Parquet file, which has a row for each position.
//!
//! It bypasses the general Parquet writer, which would look at every value of every column. Each value is represented
//! by a 64-bit key (see [`PlyColumn`]). A column that changes at nearly every row goes to a [`RowEncoder`], and any
//! other to a [`RunEncoder`].

use parquet::arrow::ArrowSchemaConverter;
use plyscan_engine::chess::{Game, GameId, PIECES, Special, piece_index};
use plyscan_engine::cpu::VectorLevel;
use shakmaty::{Bitboard, Piece};

use super::column_chunk::{ChunkContents, ChunkEncoder, EncodedColumn};
use super::row_encoder::RowEncoder;
use super::run_encoder::RunEncoder;
use crate::Result;
use crate::columns::{PlyColumn, PlyRows, from_parquet};

/// The column chunks of one row group of `plies`.
pub type PlyChunks = Vec<EncodedColumn>;

pub fn encode_plies(ids: &[GameId], games: &[Game]) -> Result<PlyChunks> {
    let schema = ArrowSchemaConverter::new().convert(&PlyColumn::stored_schema()).map_err(from_parquet)?;
    let rows = games.iter().map(|game| game.moves().positions() as u32).sum();
    VectorLevel::best().run(
        #[inline(always)]
        || {
            let mut bitboards = bitboard_runs(games);
            let (mut encoder, mut chunks) = (ChunkEncoder::new().map_err(from_parquet)?, Vec::new());
            for (column, descriptor) in PlyColumn::all().zip(schema.columns()) {
                let contents = match column {
                    PlyColumn::Pieces(piece) => {
                        std::mem::take(&mut bitboards[piece_index(piece)]).finish(column, rows)
                    }
                    _ => from_keys(column, ids, games),
                };
                let pages = contents.into_pages(column, rows);
                chunks.push(encoder.encode(pages, descriptor.clone()).map_err(from_parquet)?);
            }
            Ok(chunks)
        },
    )
}

/// Encodes a column other than a bitboard from the keys of its values.
#[inline(always)]
fn from_keys(column: PlyColumn, ids: &[GameId], games: &[Game]) -> ChunkContents {
    let counters_are_small = |game: &Game| {
        let start = game.moves().start;
        start.move_number.max(start.halfmove_clock) as usize + game.words.len() <= usize::from(u16::MAX)
    };
    let by_rows = match column {
        PlyColumn::Ply | PlyColumn::SideToMove | PlyColumn::Move => true,
        PlyColumn::HalfmoveClock | PlyColumn::MoveNumber => games.iter().all(counters_are_small),
        _ => false,
    };
    let (mut row_encoder, mut runs) = (RowEncoder::default(), RunEncoder::default());
    let (mut buffer, mut keys, mut rows_done) = (Vec::new(), Vec::new(), 0);
    for (&id, game) in ids.iter().zip(games) {
        let moves = game.moves();
        let is_constant = match column {
            PlyColumn::Clock => game.clocks.is_empty(),
            PlyColumn::EvalCentipawns | PlyColumn::EvalMate => game.evals.is_empty(),
            _ => column == PlyColumn::GameId,
        };
        keys.clear();
        let plies = 0..if is_constant { 1 } else { moves.positions() };
        column.keys(&mut PlyRows::new(id, moves, plies, &mut buffer), &mut keys);
        if by_rows {
            row_encoder.push(column, &keys);
        } else {
            runs.push(rows_done, &keys);
        }
        rows_done += moves.positions() as u32;
    }
    if by_rows { row_encoder.finish(column) } else { runs.finish(column, rows_done) }
}

/// Collects the runs of the twelve bitboard columns. A move says which bitboards change, so the others are not
/// examined.
#[inline(always)]
fn bitboard_runs(games: &[Game]) -> [RunEncoder; PIECES.len()] {
    let (mut encoders, mut row): ([RunEncoder; _], _) = Default::default();
    for game in games {
        let mut boards = PIECES.map(|piece| game.moves().start.planes.pieces(piece).0);
        for (encoder, &board) in encoders.iter_mut().zip(&boards) {
            encoder.push(row, &[board]);
        }
        for parts in game.words.iter().filter_map(|word| word.parts()) {
            row += 1;
            let mut toggle = |piece: Piece, squares: Bitboard| {
                let index = piece_index(piece);
                boards[index] ^= squares.0;
                encoders[index].begin_run(row, boards[index]);
            };
            let (mover, from) = (parts.role.of(parts.color), Bitboard::from(parts.from));
            match parts.special {
                Special::None | Special::EnPassant => toggle(mover, from ^ parts.to),
                Special::Promotion(role) => {
                    toggle(mover, from);
                    toggle(role.of(parts.color), parts.to.into());
                }
                Special::Castle => {
                    let rook_to = parts.wing().map_or(parts.to, |wing| wing.rook_to(parts.color));
                    toggle(mover, from ^ parts.target());
                    toggle(parts.color.rook(), Bitboard::from(parts.to) ^ rook_to);
                }
            }
            if let Some(role) = parts.captured {
                toggle(role.of(!parts.color), parts.victim_square().into());
            }
        }
        row += 1;
    }
    encoders
}
