//! This module looks up the built-in definitions by name or by topic.
//!
//! Each is parsed and checked when it is first used, so a query pays only for the ones that it calls. A built-in is
//! checked in the scope [`Builtins`], so it means the same whatever a user defines.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::entry::{Builtin, defined};
use super::topic::{Entries, Topic};
use crate::chess::Keyword;
use crate::language::definition::{Body, Code, Definition, Scope, ThemeExample};
use crate::language::diagnostic::Parsed;
use crate::language::names::folded;
use crate::language::syntax::{Signature, Signatures};
use crate::language::types::ParameterSet;
use crate::language::{check, syntax};

struct LazyDefinition {
    name: &'static str,
    /// The name in the form in which names are compared.
    folded_name: String,
    entry: Builtin,
    checked: OnceLock<Arc<Definition>>,
}

/// The definitions of each topic, which are listed on first use. Most queries find their names before the search
/// reaches the files of themes.
static DEFINITIONS: [OnceLock<Vec<LazyDefinition>>; Topic::ALL.len()] = [const { OnceLock::new() }; _];

fn definitions(topic: Topic) -> &'static [LazyDefinition] {
    let lazy = |entry: Builtin| LazyDefinition {
        name: entry.name(),
        folded_name: folded(entry.name()).collect(),
        entry,
        checked: OnceLock::new(),
    };
    DEFINITIONS[topic.index()].get_or_init(|| match topic.entries() {
        Entries::Table(entries) => entries.iter().copied().map(lazy).collect(),
        Entries::File(text) => theme_entries(text).map(lazy).collect(),
    })
}

fn all_definitions() -> impl Iterator<Item = &'static LazyDefinition> {
    Topic::ALL.iter().flat_map(|&(topic, _)| definitions(topic))
}

impl LazyDefinition {
    fn get(&self) -> &Arc<Definition> {
        self.checked.get_or_init(|| Arc::new(checked(&self.entry).expect("a test checks every built-in")))
    }
}

fn checked(entry: &Builtin) -> Parsed<Definition> {
    let signature = Signature::parse(entry.signature)?;
    let code = match entry.primitive {
        Some((result, build)) => {
            let letters = if entry.reads_letters { ParameterSet::only(0) } else { ParameterSet::NONE };
            Code { body: Body::Primitive(build), result, nesting: 0, letters }
        }
        None => {
            let parameters = &signature.parameters;
            check::body(&syntax::parse(entry.source, &Builtins, parameters)?, &Builtins, parameters)?
        }
    };
    Ok(Definition {
        signature,
        is_builtin: true,
        is_theme: entry.is_theme,
        meaning: without_comment_marks(entry.meaning),
        notes: entry.notes,
        source: entry.source.into(),
        example: entry.example,
        theme_example: entry.theme_example,
        code,
    })
}

fn without_comment_marks(meaning: &'static str) -> Cow<'static, str> {
    if !meaning.starts_with('#') {
        return meaning.into();
    }
    let lines: Vec<&str> = meaning.lines().map(|line| line.trim_start_matches(['#', ' '])).collect();
    lines.join(" ").trim_end_matches('.').to_owned().into()
}

/// The scope of the built-ins themselves, so that no user's definition can change what one means.
pub struct Builtins;

impl Builtins {
    /// Returns every built-in with its topic.
    pub fn all() -> impl Iterator<Item = (Topic, &'static Arc<Definition>)> {
        Topic::ALL
            .iter()
            .flat_map(|&(topic, _)| Builtins::in_topic(topic).map(move |definition| (topic, definition)))
    }

    pub fn in_topic(topic: Topic) -> impl Iterator<Item = &'static Arc<Definition>> {
        definitions(topic).iter().map(LazyDefinition::get)
    }
}

impl Signatures for Builtins {
    fn signature(&self, name: &str) -> Option<&Signature> {
        Some(&self.find(name)?.signature)
    }

    fn names(&self) -> Vec<&str> {
        all_definitions().map(|definition| definition.name).collect()
    }
}

impl Scope for Builtins {
    fn find(&self, name: &str) -> Option<&Arc<Definition>> {
        let wanted: String = folded(name).collect();
        all_definitions().find(|definition| definition.folded_name == wanted).map(LazyDefinition::get)
    }
}

/// Splits a file of built-in themes into entries. Each theme is a paragraph: a comment with its meaning, an optional
/// example, and one `define`. No body is parsed, so a theme costs little until a query uses it.
fn theme_entries(file: &'static str) -> impl Iterator<Item = Builtin> {
    file.split("\n\n").filter_map(|paragraph| {
        let (comment, definition) = paragraph.split_once("\ndefine ")?;
        let (signature, body) = definition.split_at(end_of_signature(definition)?);
        let (meaning, example) = comment.split_once("# Example: ").unwrap_or((comment, ""));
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
