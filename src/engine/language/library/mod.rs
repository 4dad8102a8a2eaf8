//! This module holds the chess knowledge of the language: the built-in definitions, and those that users add.
//!
//! Each [`Topic`] has a table of `Builtin` entries, or a file in `src/engine/themes`. `Builtins` checks an entry when it is
//! first used, and a [`Library`] adds a user's definitions on top. The parser, the SQL functions, `plyscan predicates`
//! and the reference page all read the same entries, so they cannot disagree.

mod builtins;
mod defined;
mod entry;
mod predicates;
mod topic;

pub use self::defined::{Library, LibrarySource};
pub use self::topic::Topic;
