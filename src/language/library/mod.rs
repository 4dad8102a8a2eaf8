//! The chess knowledge: the built-in definitions, in tables and in the files of `data/themes`, and those that users add.
//!
//! The parser, the SQL functions, `plyscan predicates` and the reference page all come from it.

mod binders;
mod builtins;
mod defined;
mod entry;
mod headers;
mod ideas;
mod legal;
mod lines;
mod literals;
mod material;
mod measured;
mod moves;
mod numbers;
mod patterns;
mod pawns;
mod placement;
mod sets;
mod symmetries;
mod tactics;
mod theme_file;
mod time;
mod topic;

pub use self::defined::Library;
pub use self::measured::Measured;
pub use self::topic::Topic;
