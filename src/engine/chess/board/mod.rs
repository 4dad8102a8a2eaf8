//! These modules describe a position: its bit planes, its rights, its material and its phase.

pub mod distance;
pub mod geometry;
pub mod material_key;
pub mod phase;
pub mod piece_ids;
pub mod piece_set;
pub mod planes;
pub mod reach;
pub mod reading_board;
pub mod state;
