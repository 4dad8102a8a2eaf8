//! This module writes segments, and commits them all at once or not at all.

pub mod attached;
pub mod copy;
pub mod group;
pub mod segment_file;
pub mod segment_writer;
pub mod transaction;
