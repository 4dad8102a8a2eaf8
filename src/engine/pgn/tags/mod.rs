//! These modules read tag pairs, and the values that they stand for.

pub mod date;
pub mod pair;
pub mod retag;
pub mod start;
pub mod termination;
pub mod time_control;
#[cfg(test)]
mod value_tests;
pub mod values;
pub mod worded_control;
