//! The chess knowledge: one table of built-in definitions, and those that users add.
//!
//! The parser, the SQL functions, `plyscan predicates` and the reference page all come from it.

mod builtins;
mod defined;
mod entry;
mod headers;
mod literals;
mod material;
mod measured;
mod moves;
mod patterns;
mod pawns;
mod placement;
mod sets;
mod tactics;
mod time;

pub use self::defined::Library;
pub use self::measured::Measured;
