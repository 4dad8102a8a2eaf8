//! `name(parameter: kind = default, ...)`: how built-ins and definitions declare their arguments.

use super::cursor::Cursor;
use super::error::{Fault, Parsed, same_name};
use crate::chess::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Side,
    File,
    Type,
    Op,
    Phase,
    Number,
    Squares,
    Text,
    Set,
    Condition,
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
    ];
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    /// What a left-out argument stands for.
    pub default: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The last parameter may be given again and again.
    pub variadic: bool,
}

const MAX_PARAMETERS: usize = 16;

impl Signature {
    pub fn parse(cursor: &mut Cursor<'_>) -> Parsed<Signature> {
        let mut signature = Signature { name: name(cursor)?, parameters: Vec::new(), variadic: false };
        if !cursor.eat("(") || cursor.eat(")") {
            return Ok(signature);
        }
        loop {
            let start = cursor.at();
            let parameter = parameter(cursor)?;
            if signature.parameters.iter().any(|earlier| same_name(&earlier.name, &parameter.name)) {
                return Err(Fault::new(
                    cursor.since(start),
                    format!("two parameters are named {}", parameter.name),
                ));
            } else if signature.parameters.len() == MAX_PARAMETERS {
                return Err(Fault::new(
                    cursor.since(start),
                    format!("more than the limit of {MAX_PARAMETERS} parameters"),
                ));
            }
            signature.parameters.push(parameter);
            let more = cursor.eat(",");
            signature.variadic = more && cursor.eat("...");
            if !more || signature.variadic {
                cursor.expect(")")?;
                return Ok(signature);
            }
        }
    }

    /// The parameter that takes the argument at `place`.
    pub fn parameter(&self, place: usize) -> Option<&Parameter> {
        self.parameters.get(place).or_else(|| self.parameters.last().filter(|_| self.variadic))
    }
}

fn name(cursor: &mut Cursor<'_>) -> Parsed<String> {
    let word = cursor.peek_word();
    let valid = word.is_ascii() && word.starts_with(|letter: char| letter.is_ascii_alphabetic());
    if valid { Ok(cursor.word().to_owned()) } else { Err(cursor.expected("a name")) }
}

/// A parameter that is named after a kind needs no other.
fn parameter(cursor: &mut Cursor<'_>) -> Parsed<Parameter> {
    let mut start = cursor.at();
    let name = name(cursor)?;
    let kind = if cursor.eat(":") {
        start = cursor.at();
        cursor.word()
    } else {
        &name
    };
    let kind = Kind::from_name(kind).ok_or_else(|| {
        let kinds: Vec<_> = Kind::ALL.iter().map(|&(_, name)| name).collect();
        Fault::new(
            cursor.since(start),
            format!("write `{name}: KIND`, where KIND is one of {}", kinds.join(", ")),
        )
    })?;
    let default = if !matches!(kind, Kind::Set | Kind::Condition) && cursor.eat("=") {
        Some(cursor.quoted()?.unwrap_or_else(|| cursor.bare().to_owned()))
    } else {
        matches!(kind, Kind::Side | Kind::File | Kind::Type).then(|| "any".to_owned())
    };
    Ok(Parameter { name, kind, default })
}
