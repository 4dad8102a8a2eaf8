//! This module holds the operators that need more than one board's bits: time, lines, legal moves, mates and
//! repetition.

pub mod echo;
pub mod following;
pub mod legal;
pub mod lines;
pub mod mating;
pub mod repetition;
pub mod time;
