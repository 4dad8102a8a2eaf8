//! A row of the table of built-ins.

use crate::language::definition::{Build, ThemeExample};
use crate::language::types::Type;

#[derive(Clone, Copy)]
pub struct Builtin {
    pub signature: &'static str,
    /// From a file, it is lines of comment.
    pub meaning: &'static str,
    pub notes: &'static str,
    /// A call to measure, where the name alone is not one.
    pub example: Option<&'static str>,
    pub is_theme: bool,
    pub specimen: Option<ThemeExample>,
    /// The body; for a primitive, how it is computed.
    pub source: &'static str,
    pub primitive: Option<(Type, Build)>,
    /// The first parameter of this primitive takes the letters of pieces or of results.
    pub reads_letters: bool,
}

/// An entry that is written in the language. Its type follows from its [`body`](Builtin::body).
pub const fn defined(signature: &'static str) -> Builtin {
    Builtin {
        signature,
        meaning: "",
        notes: "",
        example: None,
        is_theme: false,
        specimen: None,
        source: "",
        primitive: None,
        reads_letters: false,
    }
}

/// An entry that reads its arguments, or is a primitive of the kernels.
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
