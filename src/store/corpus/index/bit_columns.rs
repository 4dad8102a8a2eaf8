//! Stores and reads a bitmap index, in which each column has one bit for each game.
//!
//! The skip index, the pawn departures and the endings share this layout. The games are divided into blocks, and a
//! block is stored column by column, so a search reads only the columns that it tests. Each column is padded to whole
//! 64-bit words.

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
}
