//! This module parses signatures, `name(parameter: kind = default, ...)`, with which built-ins and users' definitions
//! declare their parameters.
//!
//! The [`Kind`] of a parameter tells the parser how to read its argument, and the checker what to accept for it.

use super::cursor::Cursor;
use crate::chess::Keyword;
use crate::error::QueryErrorKind;
use crate::language::diagnostic::{Diagnostic, Parsed, TextSpan};
use crate::language::limits;
use crate::language::names::{same_name, suggestion};

/// The kind of argument that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Side,
    File,
    /// A type of piece, such as `knight`.
    Type,
    /// A comparison operator.
    Op,
    Phase,
    Number,
    Squares,
    Text,
    Set,
    Condition,
    /// A condition, a set or a number.
    Expression,
    /// A variable with its set and its condition: `x in SET: CONDITION`.
    Binding,
}

impl Keyword for Kind {
    const ALL: &[(Kind, &str)] = &[
        (Kind::Side, "side"),
        (Kind::File, "file"),
        (Kind::Type, "type"),
        (Kind::Op, "op"),
        (Kind::Phase, "phase"),
        (Kind::Number, "number"),
        (Kind::Squares, "squares"),
        (Kind::Text, "text"),
        (Kind::Set, "set"),
        (Kind::Condition, "condition"),
        (Kind::Expression, "expression"),
        (Kind::Binding, "binding"),
    ];
}

impl Kind {
    /// Returns whether arguments of this kind are always expressions. A `number` may be an expression or a word, and
    /// arguments of all other kinds are words.
    pub fn is_expression(self) -> bool {
        matches!(self, Kind::Set | Kind::Condition | Kind::Expression | Kind::Binding)
    }

    pub fn is_only_for_builtins(self) -> bool {
        matches!(self, Kind::Expression | Kind::Binding)
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    /// The word that stands for an omitted argument, or `None` if the argument is required.
    pub default: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// The signature as it was written.
    pub text: String,
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Whether the last parameter may be repeated.
    pub variadic: bool,
}

/// The names that a text may call.
pub trait Signatures {
    fn signature(&self, name: &str) -> Option<&Signature>;

    fn names(&self) -> Vec<&str>;

    /// Returns the error for a name that is neither callable nor among `parameters`, with a suggestion.
    fn unknown(&self, name: &str, span: &TextSpan, parameters: &[Parameter]) -> Diagnostic {
        let known =
            self.names().into_iter().chain(parameters.iter().map(|parameter| parameter.name.as_str()));
        let shown: String = name.chars().take(64).collect();
        Diagnostic::new(
            QueryErrorKind::Name,
            span,
            format!("unknown name {shown:?}{}", suggestion(name, known)),
        )
    }
}

impl Signature {
    pub fn parse(text: &str) -> Parsed<Signature> {
        Signature::read(&mut Cursor::new(text))
    }

    pub(super) fn read(cursor: &mut Cursor<'_>) -> Parsed<Signature> {
        let start = cursor.at();
        let name = name(cursor)?;
        let (mut parameters, mut variadic) = (Vec::new(), false);
        if cursor.eat("(") && !cursor.eat(")") {
            parameters.push(parameter(cursor)?);
            while !variadic && cursor.eat(",") {
                variadic = cursor.eat("...");
                if !variadic {
                    parameters.push(further_parameter(cursor, &parameters)?);
                }
            }
            cursor.expect(")")?;
        }
        Ok(Signature { text: cursor.text(&cursor.since(start)).to_owned(), name, parameters, variadic })
    }

    /// Returns the parameter that takes the argument at `index`. If there is none, the error points at `span`.
    pub fn parameter(&self, index: usize, span: &TextSpan) -> Parsed<&Parameter> {
        match (self.parameters.get(index), self.parameters.last()) {
            (Some(parameter), _) => Ok(parameter),
            (None, Some(last)) if self.variadic => Ok(last),
            (None, _) => Err(Diagnostic::new(
                QueryErrorKind::Type,
                span,
                format!("too many arguments for {}", self.text),
            )),
        }
    }
}

fn further_parameter(cursor: &mut Cursor<'_>, earlier: &[Parameter]) -> Parsed<Parameter> {
    let start = cursor.at();
    let parameter = parameter(cursor)?;
    let (kind, message) = if earlier.iter().any(|earlier| same_name(&earlier.name, &parameter.name)) {
        (QueryErrorKind::Name, format!("two parameters are named {}", parameter.name))
    } else if earlier.len() == limits::PARAMETERS {
        (QueryErrorKind::Limit, format!("more than the limit of {} parameters", limits::PARAMETERS))
    } else {
        return Ok(parameter);
    };
    Err(Diagnostic::new(kind, &cursor.since(start), message))
}

pub(super) fn name(cursor: &mut Cursor<'_>) -> Parsed<String> {
    let word = cursor.peek_word();
    let valid = word.is_ascii() && word.starts_with(|letter: char| letter.is_ascii_alphabetic());
    if valid { Ok(cursor.word().to_owned()) } else { Err(cursor.expected("a name")) }
}

/// Parses one parameter. A parameter that is named after a kind, such as `side`, need not state its kind.
fn parameter(cursor: &mut Cursor<'_>) -> Parsed<Parameter> {
    let mut start = cursor.at();
    let name = name(cursor)?;
    let kind = if cursor.eat_keyword("in") {
        cursor.word();
        cursor.expect(":")?;
        cursor.word();
        Kind::Binding.name()
    } else if cursor.eat(":") {
        start = cursor.at();
        cursor.word()
    } else {
        &name
    };
    let kind = Kind::from_name(kind).ok_or_else(|| {
        let kinds: Vec<_> = Kind::ALL
            .iter()
            .filter(|(kind, _)| !kind.is_only_for_builtins())
            .map(|(_, name)| *name)
            .collect();
        Diagnostic::new(
            QueryErrorKind::Syntax,
            &cursor.since(start),
            format!("write `{name}: KIND`, where KIND is one of {}", kinds.join(", ")),
        )
    })?;
    let default = if !kind.is_expression() && cursor.eat("=") {
        Some(cursor.quoted()?.unwrap_or_else(|| cursor.bare().to_owned()))
    } else {
        matches!(kind, Kind::Side | Kind::File | Kind::Type).then(|| "any".to_owned())
    };
    Ok(Parameter { name, kind, default })
}
