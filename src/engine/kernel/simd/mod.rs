//! The code that runs on vector units. It is written once for every width.

pub mod lanes;
pub mod level;
pub mod prefetch;
pub mod registers;
pub mod vector;
pub mod words;
