//! The built-in definitions. Each is checked when it is first used, so a query pays only for its own.

use std::sync::{Arc, LazyLock, OnceLock};

use super::entry::Builtin;
use super::{headers, material, moves, patterns, pawns, placement, sets, tactics, time};
use crate::language::check;
use crate::language::definition::{Body, Code, Definition, Scope};
use crate::language::diagnostic::Parsed;
use crate::language::names::same_name;
use crate::language::syntax::{self, Signature, Signatures};
use crate::language::types::ParameterSet;

/// In the order of the reference page.
const TOPICS: [(&str, &[Builtin]); 12] = [
    ("Quantifiers", time::QUANTIFIERS),
    ("Time", time::OPERATORS),
    ("Headers", headers::ALL),
    ("Material", material::ALL),
    ("Pawns", pawns::ALL),
    ("King", placement::KING),
    ("Pieces", placement::PIECES),
    ("Tactics", tactics::ALL),
    ("Moves", moves::ALL),
    ("Patterns", patterns::ALL),
    ("Square sets", sets::ALL),
    ("Legal moves", tactics::LEGAL),
];

struct LazyDefinition {
    topic: &'static str,
    name: &'static str,
    entry: &'static Builtin,
    checked: OnceLock<Arc<Definition>>,
}

static DEFINITIONS: LazyLock<Vec<LazyDefinition>> = LazyLock::new(|| {
    let of_topic = |(topic, entries): (_, &'static [Builtin])| {
        entries.iter().map(move |entry| LazyDefinition {
            topic,
            name: entry.name(),
            entry,
            checked: OnceLock::new(),
        })
    };
    TOPICS.into_iter().flat_map(of_topic).collect()
});

impl LazyDefinition {
    fn get(&self) -> &Arc<Definition> {
        self.checked.get_or_init(|| Arc::new(checked(self.entry).expect("a test checks every built-in")))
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
        meaning: entry.meaning.into(),
        notes: entry.notes,
        source: entry.source.into(),
        example: entry.example,
        code,
    })
}

/// The scope of the built-ins themselves, so that no user's definition can change what one means.
pub struct Builtins;

impl Builtins {
    /// Each with its topic.
    pub fn all() -> impl Iterator<Item = (&'static str, &'static Arc<Definition>)> {
        DEFINITIONS.iter().map(|definition| (definition.topic, definition.get()))
    }
}

impl Signatures for Builtins {
    fn signature(&self, name: &str) -> Option<&Signature> {
        Some(&self.find(name)?.signature)
    }

    fn names(&self) -> Vec<&str> {
        DEFINITIONS.iter().map(|definition| definition.name).collect()
    }
}

impl Scope for Builtins {
    fn find(&self, name: &str) -> Option<&Arc<Definition>> {
        DEFINITIONS.iter().find(|definition| same_name(definition.name, name)).map(LazyDefinition::get)
    }
}
