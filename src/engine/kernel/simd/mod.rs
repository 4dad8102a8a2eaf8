//! This module holds the code that runs on vector units. It is written once for every width.

pub mod alternate;
mod distance;
pub mod lanes;
mod rays;
pub mod registers;
pub mod vector;
pub mod words;
