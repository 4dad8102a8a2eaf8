//! Expressions and definitions whose names are resolved and whose types are checked.

use std::borrow::Cow;
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use shakmaty::Color;

use super::Expr;
use super::argument::Argument;
use super::diagnostic::{Parsed, TextSpan};
use super::syntax::{Connective, Kind, Prefix, Sign, Signature, Signatures};
use super::types::{ParameterSet, Type, Yields};
use super::value::Value;

pub struct Term {
    pub operation: Operation,
    pub span: TextSpan,
}

pub enum Operation {
    /// A word that suits the kind for which it stands.
    Word(String),
    /// By its index in the signature.
    Parameter(usize),
    Enemy(Box<Term>),
    /// The value of a word, or of a parameter that holds one.
    Number(Box<Term>),
    Squares(shakmaty::Bitboard),
    /// With an argument for each parameter.
    Call(Arc<Definition>, Vec<Term>),
    Prefix(Prefix, Box<Term>),
    Chain(Connective, Vec<Term>),
    Sum(Vec<(Sign, Term)>),
    Compare {
        left: Box<Term>,
        op: Box<Term>,
        right: Box<Term>,
    },
}

impl Term {
    pub fn children(&self) -> Vec<&Term> {
        match &self.operation {
            Operation::Word(_) | Operation::Parameter(_) | Operation::Squares(_) => Vec::new(),
            Operation::Enemy(child) | Operation::Number(child) | Operation::Prefix(_, child) => vec![child],
            Operation::Call(_, children) | Operation::Chain(_, children) => children.iter().collect(),
            Operation::Sum(terms) => terms.iter().map(|(_, term)| term).collect(),
            Operation::Compare { left, op, right } => vec![left, op, right],
        }
    }
}

pub struct Definition {
    pub signature: Signature,
    pub is_builtin: bool,
    pub meaning: Cow<'static, str>,
    pub notes: &'static str,
    /// The expression that it expands to, or how it is computed.
    pub(super) source: Cow<'static, str>,
    /// A call to measure, where the name alone is not one.
    pub(super) example: Option<&'static str>,
    pub(super) code: Code,
}

/// What is known of an expression once it is checked.
pub struct Code {
    pub body: Body,
    pub result: Type,
    /// How deep it nests, with the definitions that it calls.
    pub nesting: usize,
    /// The parameters whose text may be read as piece letters.
    pub letters: ParameterSet,
}

pub enum Body {
    Term(Term),
    /// It reads its arguments, or is a primitive of the kernels.
    Primitive(Build),
}

pub type Build = fn(&Call<'_>) -> Parsed<Value>;

/// What a primitive is given.
pub struct Call<'a> {
    /// One for each parameter, or more if the last may be repeated.
    pub arguments: &'a [Argument],
    /// Expands a built-in predicate of a side.
    pub predicate: &'a dyn Fn(&str, Color) -> Parsed<Expr>,
}

impl Index<usize> for Call<'_> {
    type Output = Argument;

    fn index(&self, index: usize) -> &Argument {
        &self.arguments[index]
    }
}

/// The definitions that a text may call.
pub trait Scope: Signatures {
    fn find(&self, name: &str) -> Option<&Arc<Definition>>;
}

impl Definition {
    pub fn name(&self) -> &str {
        &self.signature.name
    }

    pub fn yields(&self) -> Yields {
        // A symmetry takes any condition, so it may need the game.
        if self.is_builtin && self.code.result == Type::LIKE_OPERAND {
            return Yields::Trace;
        }
        self.code.result.yields()
    }

    /// The expression that it expands to, or how it is computed, on one line.
    pub fn expression(&self) -> String {
        self.source.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The call whose cost and share of games are measured.
    pub fn example(&self) -> String {
        match (self.example, self.signature.parameters.first()) {
            (Some(example), _) => example.to_owned(),
            (None, Some(first)) if first.kind == Kind::Side => format!("{}(white)", self.name()),
            (None, _) => self.name().to_owned(),
        }
    }
}

/// Not derived: that would print a definition once for each way to reach it.
impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature.text)
    }
}
