//! This module holds the operators that need more than one board's bits: time, lines, legal moves, mates,
//! repetition and changes of material.

pub mod echo;
pub mod following;
pub mod legal;
pub mod lines;
pub mod material_gain;
pub mod mating;
pub mod repetition;
pub mod time;
