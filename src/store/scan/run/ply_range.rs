//! This module defines [`PlyRange`], the form in which selected positions pass from a filter to its reader.

use std::ops::Range;

use plyscan_engine::chess::LineId;

/// A range of consecutive plies of one line of a game.
#[derive(Clone, Debug)]
pub struct PlyRange {
    /// The game's index in its morsel.
    pub index: usize,
    pub line: LineId,
    pub plies: Range<usize>,
}

impl PlyRange {
    #[inline]
    pub fn on_main_line(index: usize, plies: Range<usize>) -> PlyRange {
        PlyRange { index, line: LineId::MAIN, plies }
    }

    /// Divides the ordered ranges of one game into those of its main line and those of its variations.
    #[inline]
    pub fn split_off_variations(of_game: &[PlyRange]) -> (&[PlyRange], &[PlyRange]) {
        of_game.split_at(of_game.partition_point(|range| range.line == LineId::MAIN))
    }
}
