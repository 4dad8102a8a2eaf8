//! This module defines [`Builtin`], an entry of the tables of built-ins, and the `const` builder with which the tables
//! are written.
//!
//! An entry holds only static text and a function pointer, so the tables cost nothing at start-up.

use crate::language::definition::{Build, ThemeExample};
use crate::language::types::Type;

#[derive(Clone, Copy)]
pub struct Builtin {
    pub signature: &'static str,
    /// The description that users see. In an entry from a file of themes, it still has its comment marks.
    pub meaning: &'static str,
    pub notes: &'static str,
    /// The call that the benchmark measures. `None` means the name alone, with `white` if it takes a side.
    pub example: Option<&'static str>,
    pub is_theme: bool,
    pub theme_example: Option<ThemeExample>,
    /// The text of the body or, for a primitive, a description of how it is computed.
    pub source: &'static str,
    /// The type and the implementation of a primitive, or `None` for an entry that is written in the language.
    pub primitive: Option<(Type, Build)>,
    /// Whether the first parameter of this primitive takes the letters of pieces or of results.
    pub reads_letters: bool,
}

/// Starts an entry that is written in the query language. Its type follows from its [`body`](Builtin::body).
pub const fn defined(signature: &'static str) -> Builtin {
    Builtin {
        signature,
        meaning: "",
        notes: "",
        example: None,
        is_theme: false,
        theme_example: None,
        source: "",
        primitive: None,
        reads_letters: false,
    }
}

/// Starts an entry that is written in Rust, because it parses its arguments or because the kernels compute it directly.
pub const fn primitive(signature: &'static str, result: Type, build: Build) -> Builtin {
    Builtin { primitive: Some((result, build)), ..defined(signature) }
}

impl Builtin {
    pub const fn meaning(self, meaning: &'static str) -> Builtin {
        Builtin { meaning, ..self }
    }

    pub const fn body(self, source: &'static str) -> Builtin {
        Builtin { source, ..self }
    }

    pub const fn computed_as(self, source: &'static str) -> Builtin {
        Builtin { source, ..self }
    }

    pub const fn note(self, notes: &'static str) -> Builtin {
        Builtin { notes, ..self }
    }

    pub const fn example(self, example: &'static str) -> Builtin {
        Builtin { example: Some(example), ..self }
    }

    pub const fn reading_letters(self) -> Builtin {
        Builtin { reads_letters: true, ..self }
    }

    pub fn name(&self) -> &'static str {
        self.signature.split_once('(').map_or(self.signature, |(name, _)| name)
    }
}
