//! This module defines the columns that the table `nodes` has besides those of `plies`. They place a line in its tree.

use arrow::datatypes::{DataType, Field};
use plyscan_engine::chess::{Keyword, LineId, Variations};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineColumn {
    Line,
    ParentLine,
    Depth,
}

impl Keyword for LineColumn {
    const ALL: &[(LineColumn, &str)] =
        &[(LineColumn::Line, "line"), (LineColumn::ParentLine, "parent_line"), (LineColumn::Depth, "depth")];
}

impl LineColumn {
    pub fn all() -> impl Iterator<Item = LineColumn> {
        LineColumn::ALL.iter().map(|&(column, _)| column)
    }

    pub fn field(self) -> Field {
        Field::new(self.name(), DataType::Int32, self == LineColumn::ParentLine)
    }

    /// Returns the column's value in the rows of a line. The main line has no parent.
    #[inline]
    pub fn value(self, line: LineId, variations: &Variations) -> Option<i32> {
        let variation = variations.get(line);
        match self {
            LineColumn::Line => Some(line.0 as i32),
            LineColumn::ParentLine => variation.map(|variation| variation.parent.0 as i32),
            LineColumn::Depth => Some(variation.map_or(0, |variation| variation.depth.into())),
        }
    }
}
