//! These commands change a corpus that exists, or copy its games into another.

pub mod analyse;
pub mod attach;
pub mod edit;
pub mod index;
pub mod rejects;
