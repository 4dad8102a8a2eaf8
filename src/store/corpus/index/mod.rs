//! This module holds the indexes of a segment. They are derived from its moves, and never change an answer.

pub mod batch;
pub mod bit_columns;
pub mod departures;
pub mod materials;
pub mod positions;
pub mod skip;
