//! How the checksums of a part divide it into pages.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paging {
    /// Each checksum is that of one page.
    #[default]
    Separate,
    /// Each is that of the part up to the end of its page. Any stretch of pages is then checked in one go, so
    /// pages can be small enough for a few scattered games to cost little.
    Running,
}

impl Paging {
    pub fn is_default(&self) -> bool {
        *self == Paging::default()
    }

    /// A power of two.
    #[inline(always)]
    pub fn page_bytes(self) -> usize {
        match self {
            Paging::Separate => 4096,
            Paging::Running => 512,
        }
    }

    /// Those that hold one of these bytes.
    #[inline(always)]
    pub fn pages(self, bytes: Range<usize>) -> Range<usize> {
        let shift = self.page_bytes().trailing_zeros();
        bytes.start >> shift..(bytes.end + self.page_bytes() - 1) >> shift
    }
}
