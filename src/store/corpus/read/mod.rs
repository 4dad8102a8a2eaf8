//! This module opens a corpus, and reads its segments, morsels and games.

pub mod attached;
pub mod games;
pub mod members;
pub mod morsel;
pub mod move_reader;
pub mod moves;
pub mod open;
pub mod segment;
pub mod sizes;
pub mod tag_parts;
pub mod trees;
pub mod union;
pub mod verify;
