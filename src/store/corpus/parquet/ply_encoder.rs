//! This module encodes games as one row group of the plies Parquet file, which has a row for each position.
//!
//! It bypasses the general Parquet writer, which would look at every value of every column. Each value is represented
//! by a 64-bit key (see [`PlyColumn`]). A column that changes at nearly every row goes to a [`RowEncoder`], and any
//! other to a [`RunEncoder`].

use std::hint::select_unpredictable;
use std::mem::take;

use parquet::arrow::ArrowSchemaConverter;
use plyscan_engine::chess::{Game, GameId, GameMoves, Keyword, PIECES, Phase, Special, piece_index};
use plyscan_engine::cpu::VectorLevel;
use shakmaty::{Bitboard, Piece, Role, Square, attacks};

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
            let mut runs = PositionRuns::new(games, rows);
            let (mut encoder, mut chunks) = (ChunkEncoder::new().map_err(from_parquet)?, Vec::new());
            for (column, descriptor) in PlyColumn::all().zip(schema.columns()) {
                let contents = match column {
                    PlyColumn::Pieces(piece) => {
                        take(&mut runs.pieces[piece_index(piece)]).finish(column, rows)
                    }
                    PlyColumn::Castling => take(&mut runs.castling).finish(column, rows),
                    PlyColumn::EnPassant => take(&mut runs.en_passant).finish(column, rows),
                    PlyColumn::Phase => phase_runs(games).finish(column, rows),
                    _ => from_keys(column, ids, games),
                };
                let pages = contents.into_pages(column, rows);
                chunks.push(encoder.encode(pages, descriptor.clone()).map_err(from_parquet)?);
            }
            Ok(chunks)
        },
    )
}

/// Encodes a column from the keys of all its rows.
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

/// The runs of the columns that describe the position. A move says which of them change, so the others are not examined.
struct PositionRuns {
    pieces: [RunEncoder; PIECES.len()],
    castling: RunEncoder,
    en_passant: RunEncoder,
}

impl PositionRuns {
    #[inline(always)]
    fn new(games: &[Game], rows: u32) -> PositionRuns {
        // Few kinds of piece make more than a sixth of the moves.
        let pieces = PIECES.map(|_| RunEncoder::with_capacity(rows as usize / 6));
        let mut runs =
            PositionRuns { pieces, castling: RunEncoder::default(), en_passant: RunEncoder::default() };
        let mut first_row = 0;
        for game in games {
            runs.push_game(first_row, game.moves());
            first_row += game.moves().positions() as u32;
        }
        runs
    }

    #[inline(always)]
    fn push_game(&mut self, first_row: u32, moves: GameMoves<'_>) {
        let mut boards = PIECES.map(|piece| moves.start.planes.pieces(piece).0);
        for (encoder, &board) in self.pieces.iter_mut().zip(&boards) {
            encoder.set(first_row, board);
        }
        let mut castling = moves.start.castling;
        self.castling.set(first_row, castling.0);
        self.push_en_passant(first_row, moves, 0);

        for (ply, &word) in (1..).zip(moves.words) {
            let (row, Some(parts)) = (first_row + ply, word.parts()) else { continue };
            let mut toggle = |piece: Piece, squares: Bitboard| {
                let index = piece_index(piece);
                boards[index] ^= squares.0;
                self.pieces[index].begin_run_if(squares.any(), row, boards[index]);
            };
            let (mover, from) = (parts.role.of(parts.color), Bitboard::from(parts.from));
            if matches!(parts.special, Special::None | Special::EnPassant) {
                toggle(mover, from ^ parts.to);
            } else if let Some(wing) = parts.wing() {
                toggle(mover, from ^ parts.target());
                toggle(parts.color.rook(), Bitboard::from(parts.to) ^ wing.rook_to(parts.color));
            } else if let Some(role) = parts.promotion() {
                toggle(mover, from);
                toggle(role.of(parts.color), parts.to.into());
            }
            // A branch on captures cannot be predicted, so a quiet move takes a pawn from no square.
            let victim =
                select_unpredictable(word.is_capture(), parts.victim_square().into(), Bitboard::EMPTY);
            toggle(parts.captured.unwrap_or(Role::Pawn).of(!parts.color), victim);

            if (castling & word.lost_castling_rights()).any() {
                castling &= !word.lost_castling_rights();
                self.castling.set(row, castling.0);
            }
            // The attacks are those of a pawn on the square that a double step passes.
            let takers = attacks::pawn_attacks(parts.color, Square::new(parts.to as u32 ^ 8))
                & Bitboard(boards[piece_index(parts.color.other().pawn())]);
            if word.is_double_step() & takers.any() {
                self.push_en_passant(first_row, moves, ply);
            }
        }
    }

    /// Sets the en passant square at one ply, and none from the next ply on.
    fn push_en_passant(&mut self, first_row: u32, moves: GameMoves<'_>, ply: u32) {
        let square = moves.state_at(ply as usize).and_then(|state| state.en_passant());
        self.en_passant.set(first_row + ply, PlyColumn::square_key(square));
        if (ply as usize) < moves.words.len() {
            self.en_passant.set(first_row + ply + 1, PlyColumn::square_key(None));
        }
    }
}

/// Collects the runs of the column `phase`.
fn phase_runs(games: &[Game]) -> RunEncoder {
    let (mut runs, mut first_row) = (RunEncoder::default(), 0);
    for game in games {
        let positions = game.moves().positions();
        for &(phase, _) in Phase::ALL {
            let plies = game.phases.plies(phase);
            if plies.start < plies.end.min(positions) {
                runs.set(first_row + plies.start as u32, phase as u64);
            }
        }
        first_row += positions as u32;
    }
    runs
}
