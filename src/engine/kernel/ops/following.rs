//! This module tracks individual pieces from their starting squares through a game.
//!
//! Most moves do not touch a given piece. A vector test finds the few that do, and only those are played. The games
//! must be in the batch from their first ply.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u64x8};
use shakmaty::Bitboard;

use crate::chess::{MoveWord, Origins};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::Span;
use crate::kernel::eval::batch::Batch;

/// The number of plies that are tested at once.
const STRIDE: usize = 8;

/// Writes to `out`, by slot, the squares on which the tracked pieces stand. `start` gives their starting squares for
/// the index of a game, or `None` to skip that game.
pub fn follow(
    level: VectorLevel,
    batch: &mut Batch<'_>,
    start: impl Fn(usize) -> Option<Bitboard>,
    out: &mut [u64],
) {
    let (spans, last_moves) = batch.positions.spans_and_moves();
    let touched = &mut batch.buffers.touched;
    dispatch!(level, simd => {
        if touched.is_empty() {
            touched.extend(last_moves.iter().map(|word| word.touched_squares().0));
        }
        for (game, span) in spans.iter().enumerate() {
            if let Some(pieces) = start(game) {
                let pieces = pieces & span.moves.start.planes.occupied();
                follow_in(simd, span, pieces, &touched[span.slots.clone()], &mut out[span.slots.clone()]);
            }
        }
    });
}

/// Tracks `pieces` through one game. `touched` and `out` are indexed by ply.
#[inline(always)]
fn follow_in<S: Simd>(simd: S, span: &Span<'_>, mut pieces: Bitboard, touched: &[u64], out: &mut [u64]) {
    let mut ply = 0;
    while let (Some(touched), Some(out)) =
        (touched[ply..].first_chunk::<STRIDE>(), out[ply..].first_chunk_mut::<STRIDE>())
    {
        *out = [pieces.0; STRIDE];
        let missed = (u64x8::load_array_ref(simd, touched) & pieces.0).simd_eq(0).to_bitmask();
        if missed.trailing_ones() as usize >= STRIDE {
            ply += STRIDE;
            continue;
        }
        let hit = missed.trailing_ones() as usize;
        pieces = span.moves.move_to(ply + hit).carry(pieces);
        out[hit] = pieces.0;
        ply += hit + 1;
    }
    for ply in ply..out.len() {
        if touched[ply] & pieces.0 != 0 {
            pieces = span.moves.move_to(ply).carry(pieces);
        }
        out[ply] = pieces.0;
    }
}

/// Puts in `out`, by ply, the square on which the piece that has just moved began the game.
#[inline(always)]
pub fn origins(words: &[MoveWord], out: &mut [u64]) {
    let Some((at_start, after_moves)) = out.split_first_mut() else { return };
    *at_start = 0;
    let mut origins = Origins::AT_START;
    for (&word, out) in words.iter().zip(after_moves) {
        *out = if word.is_null() { 0 } else { Bitboard::from(origins.play(word)).0 };
    }
}
