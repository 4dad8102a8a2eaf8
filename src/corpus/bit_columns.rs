//! An index of one bit a game in each of some columns, stored block by block and column by column.

use super::Morsel;
use super::part::Part;
use crate::Result;

/// The columns of a block as they are stored. `word` gives 64 of a game's bits, by their number among its words.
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

/// Exchanges the two corners of ever smaller squares.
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
    /// One of the part's `columns`; `None` if the segment lacks the part.
    pub(super) fn bit_column(&self, part: Part, columns: usize, column: usize) -> Result<Option<&[u64]>> {
        let (stored, (first, games)) = (self.segment().part(part), self.block());
        if stored.size() == 0 {
            return Ok(None);
        }
        let word = first / 64 * columns + column * games.div_ceil(64) + (self.range().start - first) / 64;
        stored.values(word * 8, self.len().div_ceil(64)).map(Some)
    }
}
