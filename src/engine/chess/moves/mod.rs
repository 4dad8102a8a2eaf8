//! Moves as 16-bit words, and the squares and classes that follow from a word.

pub mod move_squares;
pub mod move_word;
pub mod pseudo_legal;
pub mod route;
pub mod word_range;
