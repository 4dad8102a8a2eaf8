//! Splits a file of built-in themes into entries. It parses no body, so a theme costs little until a query uses it.
//!
//! Each theme is a paragraph: a comment with its meaning, an optional example, and one `define`.

use super::entry::{Builtin, defined};
use crate::language::definition::ThemeExample;

const EXAMPLE: &str = "# Example: ";

pub fn entries(file: &'static str) -> impl Iterator<Item = Builtin> {
    file.split("\n\n").filter_map(|paragraph| {
        let (comment, definition) = paragraph.split_once("\ndefine ")?;
        let (signature, body) = definition.split_at(end_of_signature(definition)?);
        let (meaning, example) = comment.split_once(EXAMPLE).unwrap_or((comment, ""));
        let entry = defined(signature).meaning(meaning).body(body.split_once('=')?.1.trim());
        Some(Builtin { is_theme: true, theme_example: parse_example(example), ..entry })
    })
}

fn end_of_signature(definition: &str) -> Option<usize> {
    let after_name = definition.find(['(', ' '])?;
    if definition[after_name..].starts_with('(') { Some(definition.find(')')? + 1) } else { Some(after_name) }
}

/// Parses an example, which is a line `CALL in TITLE` followed by the lines of a game.
fn parse_example(example: &'static str) -> Option<ThemeExample> {
    let (heading, lines) = example.split_once('\n')?;
    let (call, title) = heading.split_once(" in ")?;
    Some(ThemeExample { call, title, lines })
}
