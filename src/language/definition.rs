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
use super::types::{ParameterSet, ResultType, Type};
use super::value::Value;

#[derive(Debug)]
pub struct Term {
    pub operation: Operation,
    pub span: TextSpan,
}

#[derive(Debug)]
pub enum Operation {
    /// A word that suits the kind for which it stands.
    Word(String),
    /// By its index in the signature.
    Parameter(usize),
    Enemy(Box<Term>),
    /// The value of a word, or of a parameter that holds one.
    Number(Box<Term>),
    Squares(shakmaty::Bitboard),
    /// In its body, the variable is one more parameter.
    Binding {
        over: Box<Term>,
        body: Box<Term>,
    },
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
            Operation::Binding { over, body } => vec![over, body],
            Operation::Sum(terms) => terms.iter().map(|(_, term)| term).collect(),
            Operation::Compare { left, op, right } => vec![left, op, right],
        }
    }
}

pub struct Definition {
    pub signature: Signature,
    pub is_builtin: bool,
    /// It is built in from a file of themes, which users are meant to copy.
    pub is_theme: bool,
    pub meaning: Cow<'static, str>,
    pub notes: &'static str,
    /// The expression that it expands to, or how it is computed.
    pub(super) source: Cow<'static, str>,
    /// A call to measure, where the name alone is not one.
    pub(super) example: Option<&'static str>,
    /// Only a theme has one.
    pub specimen: Option<ThemeExample>,
    pub(super) code: Code,
}

/// A game in which a theme occurs.
#[derive(Clone, Copy, Debug)]
pub struct ThemeExample {
    /// The call that holds in it.
    pub call: &'static str,
    /// Where it is from.
    pub title: &'static str,
    /// Lines of comment: a FEN unless it starts as usual, and then its moves.
    pub(super) lines: &'static str,
}

impl ThemeExample {
    pub fn pgn(&self) -> String {
        let line = |line: &'static str| match line.trim_start_matches(['#', ' ']) {
            fen if fen.contains('/') => format!("[FEN \"{fen}\"]\n"),
            moves => format!("{moves}\n"),
        };
        format!("[Event \"?\"]\n{}*\n", self.lines.lines().map(line).collect::<String>())
    }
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
    /// The expansion is for a worksheet, and keeps what themes state about their ideas.
    pub keeps_ideas: bool,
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

    /// Gives the name as people write it: `back_rank_mate` is "Back rank mate".
    pub fn title(&self) -> String {
        let mut words = self.name().replace('_', " ");
        for (plain, written) in [
            ("alekhines ", "alekhine's "),
            ("kings indian", "king's Indian"),
            ("queens pawn", "queen's pawn"),
            ("x ray", "x-ray"),
        ] {
            words = words.replace(plain, written);
        }
        let mut letters = words.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    pub fn yields(&self) -> ResultType {
        // A symmetry takes any condition, so it may need the game.
        if self.is_builtin && self.code.result == Type::LIKE_OPERAND {
            return ResultType::Trace;
        }
        self.code.result.yields()
    }

    /// The expression that it expands to, or how it is computed, on one line.
    pub fn expression(&self) -> String {
        self.source.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// With the line breaks that it was written with.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The call whose cost and share of games are measured.
    pub fn example(&self) -> String {
        match self.example {
            Some(example) => example.to_owned(),
            None if self.takes_a_side() => format!("{}(white)", self.name()),
            None => self.name().to_owned(),
        }
    }

    pub fn takes_a_side(&self) -> bool {
        self.signature.parameters.first().is_some_and(|first| first.kind == Kind::Side)
    }

    /// Whether the reference gives its cost and its share of games.
    pub fn is_measured(&self) -> bool {
        if self.is_theme {
            self.specimen.is_some()
        } else {
            self.is_builtin && self.yields() == ResultType::Position && !self.name().starts_with("mover_")
        }
    }
}

/// Not derived: that would print a definition once for each way to reach it.
impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature.text)
    }
}
