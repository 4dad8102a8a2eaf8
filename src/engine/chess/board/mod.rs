//! A position and what stands in it: the bit planes, the rights, the material and the phase.

pub mod geometry;
pub mod material_key;
pub mod phase;
pub mod piece_ids;
pub mod piece_set;
pub mod planes;
pub mod reach;
pub mod reading_board;
pub mod state;
