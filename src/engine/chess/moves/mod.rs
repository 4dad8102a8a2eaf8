//! These modules encode a move as a 16-bit word, and derive its squares and its class from that word.

pub mod move_squares;
pub mod move_word;
pub mod policy;
pub mod pseudo_legal;
pub mod route;
pub mod word_range;
