//! Parses library files, which are sequences of `define name(parameters) = expression`.
//!
//! A definition may call earlier ones, and the parser needs their signatures. So [`LibraryFile`] returns one definition
//! at a time, and the caller registers it before asking for the next.

use super::cursor::Cursor;
use super::parser::Parser;
use super::{Signature, Signatures, Syntax};
use crate::language::diagnostic::{Parsed, TextSpan};

pub struct DefinitionSyntax {
    /// The comment directly above the definition, joined into one line.
    pub comment: String,
    pub signature: Signature,
    pub signature_span: TextSpan,
    pub body: Syntax,
}

pub struct LibraryFile<'a>(Cursor<'a>);

impl LibraryFile<'_> {
    pub fn new(text: &str) -> LibraryFile<'_> {
        LibraryFile(Cursor::new(text))
    }

    /// Parses the next definition, or returns `None` at the end of the file. `signatures` must include the earlier
    /// ones.
    pub fn next_definition(&mut self, signatures: &dyn Signatures) -> Parsed<Option<DefinitionSyntax>> {
        let cursor = &mut self.0;
        if cursor.rest().is_empty() {
            return Ok(None);
        }
        let comment = last_comment(cursor.text(&(0..cursor.at())));
        if !cursor.eat_keyword("define") {
            return Err(cursor.expected("`define`"));
        }
        let start = cursor.at();
        let signature = Signature::read(cursor)?;
        let signature_span = cursor.since(start);
        cursor.expect("=")?;
        let mut parser = Parser::new(cursor.clone(), signatures, &signature.parameters);
        let body = parser.expression()?;
        *cursor = parser.cursor;
        cursor.eat(";");
        Ok(Some(DefinitionSyntax { comment, signature, signature_span, body }))
    }
}

/// Returns the comment lines at the end of `text`, joined into one line.
fn last_comment(text: &str) -> String {
    let lines = text.trim_end_matches([' ', '\t']).lines().rev();
    let mut comment: Vec<_> = lines.map_while(|line| line.trim().strip_prefix('#')).map(str::trim).collect();
    comment.reverse();
    comment.join(" ")
}
