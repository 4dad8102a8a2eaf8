//! The settings of a scan.

use crate::kernel::VectorLevel;

#[derive(Clone, Copy, Debug)]
pub struct ScanOptions {
    /// Use the skip index, windows of plies and early exit. None of them changes an answer.
    pub skip: bool,
    pub level: VectorLevel,
}

impl Default for ScanOptions {
    fn default() -> ScanOptions {
        ScanOptions { skip: true, level: VectorLevel::best() }
    }
}
