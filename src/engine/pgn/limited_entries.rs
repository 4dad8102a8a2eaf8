//! Collects parsed games and refusals up to a number of bytes.
//!
//! A parsed game can take a hundred times the memory of its text, and one record can hold millions of games. So the
//! parser hands over each entry at once, and the receiver can make it stop.

use super::record::{Entry, EntrySink};

/// Collects entries, and closes once they take more than a given number of bytes.
pub struct LimitedEntries {
    pub entries: Vec<Entry>,
    bytes: usize,
    limit: usize,
}

impl LimitedEntries {
    pub fn new(limit: usize) -> LimitedEntries {
        LimitedEntries { entries: Vec::new(), bytes: 0, limit }
    }
}

impl EntrySink for LimitedEntries {
    fn push(&mut self, entry: Entry) {
        self.bytes += entry.bytes();
        self.entries.push(entry);
    }

    fn is_closed(&self) -> bool {
        self.bytes > self.limit
    }
}
