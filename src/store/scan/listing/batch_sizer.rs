//! This module finds out how many rows fit in memory at once, where only reading them shows how large they are.
//!
//! Rows in sorted order come from all over a corpus, and measuring them first would read them twice. So the reader
//! tries a number of rows and gives up when they take too many bytes. The next try has fewer rows.

use crate::Result;

/// The size in bytes past which a read of several rows is abandoned. A single row is always read, however large it is.
const MOST_BYTES: usize = 64 << 20;

pub struct BatchSizer {
    most_rows: usize,
    /// The number of rows that the next read tries.
    rows: usize,
}

impl BatchSizer {
    pub fn new(most_rows: usize) -> BatchSizer {
        BatchSizer { most_rows, rows: most_rows }
    }

    /// Reads as many of the first `rows` as fit, and returns their number together with the result.
    ///
    /// `read` is called with some rows and a limit in bytes. It returns its result and the size of that in bytes, or
    /// `None` as soon as it exceeds the limit.
    pub fn read<Row, T>(
        &mut self,
        rows: &[Row],
        read: impl Fn(&[Row], usize) -> Result<Option<(T, usize)>>,
    ) -> Result<(usize, T)> {
        loop {
            let count = self.rows.min(rows.len());
            let most_bytes = if count > 1 { MOST_BYTES } else { usize::MAX };
            let Some((result, bytes)) = read(&rows[..count], most_bytes)? else {
                self.rows = count.div_ceil(4);
                continue;
            };
            if bytes < MOST_BYTES / 4 {
                self.rows = self.most_rows.min(2 * self.rows);
            }
            return Ok((count, result));
        }
    }
}
