//! Limits the size of a record batch, in rows and in bytes.
//!
//! A limit on rows alone would not bound memory, as a game's tags and moves can be very long.

use arrow::array::{Array, AsArray};

pub const BATCH_ROWS: usize = 8192;
/// The number of bytes of text and moves at which a batch ends. Ordinary rows never come near it.
pub const BATCH_BYTES: usize = 8 << 20;

/// Returns the number of bytes of text in one row of a column of `games`. Each pair of a map counts 8 bytes more.
pub fn row_bytes(array: &dyn Array, row: usize) -> usize {
    let text_bytes = |texts: &dyn Array, first: usize, end: usize| match texts.as_string_opt::<i32>() {
        Some(texts) => (texts.value_offsets()[end] - texts.value_offsets()[first]) as usize,
        None => 0,
    };
    match array.as_map_opt() {
        Some(map) => {
            let (first, end) = (map.value_offsets()[row] as usize, map.value_offsets()[row + 1] as usize);
            text_bytes(map.keys(), first, end) + text_bytes(map.values(), first, end) + 8 * (end - first)
        }
        None => text_bytes(array, row, row + 1),
    }
}
