//! Defines how a part of a segment is divided into pages, each of which has a CRC-32.
//!
//! A reader checks only the pages that it touches. The page sizes and the serialized names are part of the stored
//! format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paging {
    /// Each checksum covers one page of 4 KiB.
    #[default]
    Separate,
    /// Each checksum covers the part from its start to the end of that page. Any range of pages can then be checked in
    /// one pass, so pages can be small enough that reading a few scattered games costs little.
    Running,
}

impl Paging {
    pub fn is_default(&self) -> bool {
        *self == Paging::default()
    }

    /// Returns the size of a page in bytes, which is a power of two.
    #[inline(always)]
    pub fn page_bytes(self) -> usize {
        match self {
            Paging::Separate => 4096,
            Paging::Running => 512,
        }
    }

    /// Returns the indices of the pages that hold this range of bytes.
    #[inline(always)]
    pub fn pages(self, bytes: Range<usize>) -> Range<usize> {
        let shift = self.page_bytes().trailing_zeros();
        bytes.start >> shift..(bytes.end + self.page_bytes() - 1) >> shift
    }
}
