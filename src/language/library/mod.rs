//! The chess knowledge: one table of definitions, and those that users add.
//!
//! The parser, the SQL functions, `plyscan predicates` and the reference page all come from it.

mod define;
mod headers;
mod material;
mod measured;
mod moves;
mod patterns;
mod pawns;
mod placement;
mod sets;
mod tactics;
mod time;

use std::borrow::Cow;

pub use measured::Measured;

use super::arguments::Argument;
use super::error::{Parsed, same_name};
use super::value::Value;

/// The built-in definitions by topic, in the order of the reference page.
const BUILT_IN: [(&str, &[Definition]); 12] = [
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

/// What a call of a definition stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    /// A condition with one value for a game.
    Game,
    /// A condition that a board can answer alone.
    Position,
    /// A condition at each ply that needs the game around it.
    Trace,
    Set,
    Number,
}

impl Yields {
    pub fn name(self) -> &'static str {
        match self {
            Yields::Game => "game",
            Yields::Position => "position",
            Yields::Trace => "position in a game",
            Yields::Set => "set",
            Yields::Number => "number",
        }
    }
}

type Build = fn(&[Argument]) -> Parsed<Value>;

#[derive(Clone, Debug)]
pub(super) enum Body {
    /// An expression of the language itself.
    Text(Cow<'static, str>),
    /// A description, and a function that gets as many arguments as the signature has parameters.
    Native(&'static str, Build),
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub signature: Cow<'static, str>,
    pub yields: Yields,
    pub meaning: Cow<'static, str>,
    pub notes: &'static str,
    /// A call to measure, where the name alone is not one.
    example: Option<&'static str>,
    pub(super) body: Body,
}

/// An entry that is written in the language.
const fn defined(
    yields: Yields,
    signature: &'static str,
    meaning: &'static str,
    body: &'static str,
) -> Definition {
    entry(yields, signature, meaning, Body::Text(Cow::Borrowed(body)))
}

/// An entry that reads its arguments, or is a primitive of the kernels.
const fn native(
    yields: Yields,
    signature: &'static str,
    meaning: &'static str,
    how: &'static str,
    build: Build,
) -> Definition {
    entry(yields, signature, meaning, Body::Native(how, build))
}

const fn entry(yields: Yields, signature: &'static str, meaning: &'static str, body: Body) -> Definition {
    Definition {
        signature: Cow::Borrowed(signature),
        yields,
        meaning: Cow::Borrowed(meaning),
        notes: "",
        example: None,
        body,
    }
}

impl Definition {
    const fn note(mut self, notes: &'static str) -> Definition {
        self.notes = notes;
        self
    }

    const fn like(mut self, example: &'static str) -> Definition {
        self.example = Some(example);
        self
    }

    pub fn name(&self) -> &str {
        self.signature.split('(').next().unwrap_or_default().trim_end()
    }

    /// The expression that it expands to, or how it is computed.
    pub fn expression(&self) -> String {
        let text = match &self.body {
            Body::Text(text) => text.as_ref(),
            Body::Native(how, _) => how,
        };
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The call whose cost and share are [measured](Measured).
    pub fn example(&self) -> Cow<'_, str> {
        match self.example {
            Some(example) => example.into(),
            None if self.signature.contains("(side") => format!("{}(white)", self.name()).into(),
            None => self.name().into(),
        }
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.signature, Cow::Borrowed(_))
    }
}

/// The names that a query may use: the built-in ones, and any that were defined.
///
/// ```
/// let mut library = plyscan::Library::default();
/// library.define("define rooks_doubled(side) = any(rooks(side) & ahead(side, rooks(side)))", "example")?;
/// plyscan::Query::parse_with("Streak(rooks_doubled(white), 10)", &library)?;
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Library {
    defined: Vec<Definition>,
    /// The text of each call of [`Library::define`].
    sources: Vec<String>,
}

impl Library {
    pub(crate) fn topics(&self) -> impl Iterator<Item = (&'static str, &[Definition])> {
        BUILT_IN
            .into_iter()
            .chain([("Your definitions", &self.defined[..])])
            .filter(|(_, entries)| !entries.is_empty())
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.topics().flat_map(|(_, entries)| entries)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Definition> {
        self.definitions().find(|definition| same_name(definition.name(), name))
    }

    /// Like [`Library::find`], with the nearest name in the error.
    pub(crate) fn require(&self, name: &str) -> Result<&Definition, super::QueryError> {
        self.find(name).ok_or_else(|| {
            let hint = super::error::suggestion(name, self.definitions().map(Definition::name));
            super::QueryError::plain(format!("unknown name {name:?}{hint}"))
        })
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn sources(&self) -> &[String] {
        &self.sources
    }
}
