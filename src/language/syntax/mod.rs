//! Text to a tree with spans.
//!
//! What an argument looks like depends on its parameter: `B20-B99` is a range there, and a
//! difference elsewhere. So the parser asks for the signature of each call, and for nothing else.

mod cursor;
mod file;
mod parser;
mod signature;
mod tree;

pub use self::file::{DefinitionSyntax, LibraryFile};
pub use self::parser::parse;
pub use self::signature::{Kind, Parameter, Signature, Signatures};
pub use self::tree::{Connective, Form, Prefix, Sign, Syntax};
