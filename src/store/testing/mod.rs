//! Holds the code that the tests of several modules and the fuzzers share.
//!
//! The fixtures build games and corpora from text, and `queries` makes seeded random queries. `NaiveGame`
//! and `Generator` come with slow reference implementations, against which the tests compare the engine. The
//! `oracles` assert what must hold for any input. The tests of other crates use the fixtures, so those are always compiled.

mod fixtures;
#[cfg(test)]
mod mutants;
#[cfg(test)]
pub mod naive;
#[cfg(test)]
pub mod naive_values;
#[cfg(any(test, feature = "fuzzing"))]
pub mod oracles;
#[cfg(test)]
pub mod queries;
#[cfg(test)]
pub mod sets;

#[cfg(test)]
pub use self::fixtures::{compile_games, without_indexes};
pub use self::fixtures::{compile_text, read_input};
