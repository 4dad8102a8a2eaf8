//! This module parses query text into a [`Syntax`] tree with spans.
//!
//! How an argument is read depends on its parameter: `B20-B99` is a range as a text argument, and a difference
//! elsewhere. So the parser asks [`Signatures`] for the [`Signature`] of each call, and for nothing else.
//!
//! [`parse`] reads one expression, and [`LibraryFile`] reads a file of definitions. Both use the same `Parser`, which
//! takes its tokens from a `Cursor`.

mod cursor;
mod parser;
mod signature;
mod tree;

pub use self::parser::{DefinitionSyntax, LibraryFile, parse};
pub use self::signature::{Kind, Parameter, Signature, Signatures};
pub use self::tree::{Connective, Form, Prefix, Sign, Syntax};
