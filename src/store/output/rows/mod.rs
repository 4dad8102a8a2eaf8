//! This module writes the rows of a result in each format.

pub mod csv;
pub mod epd;
pub mod formats;
pub mod games;
pub mod graph_files;
mod merged;
pub mod notebook;
mod puzzles;
pub mod table;
pub mod text;
