//! Counts the work that a scan has done. The counts of single morsels add up to those of the whole scan.

use std::ops::Add;

/// The number of games that came through each stage of a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanMetrics {
    pub after_headers: u64,
    pub after_index: u64,
    pub replayed: u64,
    /// The number of positions, not of games, that replay looked at.
    pub positions: u64,
    pub matched: u64,
}

impl Add for ScanMetrics {
    type Output = ScanMetrics;

    fn add(self, other: ScanMetrics) -> ScanMetrics {
        ScanMetrics {
            after_headers: self.after_headers + other.after_headers,
            after_index: self.after_index + other.after_index,
            replayed: self.replayed + other.replayed,
            positions: self.positions + other.positions,
            matched: self.matched + other.matched,
        }
    }
}
