//! This module stores and reads a bitmap index, in which each column has one bit for each game.
//!
//! The skip index, the pawn departures and the endings share this layout. The games are divided into blocks, and a
//! block is stored column by column, so a search reads only the columns that it tests. Each column is padded to whole
//! 64-bit words. The endings are the simplest such index, and are computed here too.

use plyscan_engine::chess::{GameMoves, Planes, is_checked};
use shakmaty::{Bitboard, Position, attacks};

use crate::Result;
use crate::corpus::Morsel;
use crate::corpus::format::part::Part;

/// Transposes the bits of a block's games into the stored columns. `word(game, n)` returns that game's bits for the 64
/// columns from `64 * n` on.
pub fn columns<T>(games: &[T], columns: usize, word: impl Fn(&T, usize) -> u64) -> Vec<u64> {
    let height = games.len().div_ceil(64);
    let mut stored = vec![0; columns * height];
    for (tile, games) in games.chunks(64).enumerate() {
        for first in (0..columns).step_by(64) {
            let mut square =
                std::array::from_fn(|row| games.get(row).map_or(0, |game| word(game, first / 64)));
            transpose(&mut square);
            for (column, bits) in (first..columns).zip(square) {
                stored[column * height + tile] = bits;
            }
        }
    }
    stored
}

/// Transposes a 64 by 64 bit matrix by swapping the off-diagonal quadrants of ever smaller squares.
fn transpose(rows: &mut [u64; 64]) {
    let mut low_halves = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        low_halves ^= low_halves << size;
        for square in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = square.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> size ^ *lower) & low_halves;
                *upper ^= differing << size;
                *lower ^= differing;
            }
        }
    }
}

impl Morsel {
    /// Returns the morsel's bits in one column of a part that has `columns` columns, or `None` if the segment lacks the
    /// part.
    pub(crate) fn bit_column(&self, part: Part, columns: usize, column: usize) -> Result<Option<&[u64]>> {
        let (stored, (first, games)) = (self.segment().part(part), self.block());
        if stored.size() == 0 {
            return Ok(None);
        }
        let word = first / 64 * columns + column * games.div_ceil(64) + (self.range().start - first) / 64;
        stored.values(word * 8, self.len().div_ceil(64)).map(Some)
    }

    /// Returns a bit for each game, set if its final position has no legal move. Returns `None` if the segment lacks
    /// this index.
    pub fn mate_or_stalemate_games(&self) -> Result<Option<&[u64]>> {
        self.bit_column(Part::Endings, ENDING_COLUMNS, 0)
    }
}

/// The endings index has one column, which says whether a game ends in mate or stalemate. With it, a search for either
/// can skip the other games without replaying them.
pub const ENDING_COLUMNS: usize = 1;

/// Returns whether the side to move has no legal move at the end of the game. `last` is the game's final board.
#[inline(always)]
pub fn ends_without_moves(moves: GameMoves<'_>, last: &Planes) -> bool {
    let turn = moves.turn_at(moves.words.len());
    // The king nearly always has a legal step, and finding one is quicker than generating all moves.
    let can_step = last.pieces(turn.king()).first().is_some_and(|king| {
        let mut steps = (attacks::king_attacks(king) & !last.side(turn)).into_iter();
        steps.any(|to| {
            !is_checked(
                &(last.without(king).without(to) ^ Planes::only(turn.king(), Bitboard::from(to).0)),
                turn,
            )
        })
    });
    let position = || moves.state_at(moves.words.len())?.to_chess();
    !can_step && position().is_some_and(|position| position.legal_moves().is_empty())
}
