//! Parses SQL, and checks and rewrites a statement before it is planned.

pub mod bitboards;
pub mod dialect;
pub mod grouping_positions;
pub mod ignored;
pub mod limits;
pub mod long_integers;
pub mod merged_columns;
pub mod row_values;
pub mod statement;
pub mod tree;
