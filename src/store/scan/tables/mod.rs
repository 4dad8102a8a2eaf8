//! This module makes the rows of the tables `games`, `plies` and `annotations` for the games of a scan.

pub mod column_builder;
pub mod ply_batches;
pub mod sample;
pub mod split;
pub mod table_scan;
pub mod tally;
