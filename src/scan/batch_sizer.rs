//! Finds out how many rows fit in memory at once, where only reading them shows how large they are.
//!
//! Rows in sorted order come from all over a corpus, and measuring them first would read them twice. So the reader
//! tries a number of rows and gives up when they take too many bytes. The next try has fewer rows.

use crate::Result;

/// A reader gives up on several rows past this many bytes. One row is always read, however large it is.
const MOST_BYTES: usize = 64 << 20;

pub struct BatchSizer {
    most_rows: usize,
    rows: usize,
}

impl BatchSizer {
    pub fn new(most_rows: usize) -> BatchSizer {
        BatchSizer { most_rows, rows: most_rows }
    }

    /// Reads as many of the first `rows` as fit, and gives their number with what was read.
    ///
    /// `read` is given some rows and a number of bytes. It gives its result and the bytes that this takes, or `None` as
    /// soon as it has more bytes than that.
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
