//! This module defines what the checker produces: a [`Term`] for an expression, and a [`Definition`] for a named
//! predicate.
//!
//! Their names are resolved and their types are checked, but their calls are not expanded. A call shares its definition
//! through an `Arc`, so the size of a term grows only with its own text, and a later definition of the same name does
//! not change it.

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
use crate::tablebases::Tablebases;

/// A checked expression, with the span of its text.
#[derive(Debug)]
pub struct Term {
    pub operation: Operation,
    pub span: TextSpan,
}

#[derive(Debug)]
pub enum Operation {
    /// A literal word, which is valid for the kind of parameter that it is given to.
    Word(String),
    /// A parameter of the enclosing definition, by its index in the signature.
    Parameter(usize),
    /// The opponent of a side: `enemy(side)`.
    Enemy(Box<Term>),
    /// The numeric value of a word, or of a parameter that holds one.
    Number(Box<Term>),
    Squares(shakmaty::Bitboard),
    /// `x in over: body`. Inside the body, the variable is one more parameter.
    Binding {
        over: Box<Term>,
        body: Box<Term>,
    },
    /// A call with an argument for each parameter. Defaults have been filled in.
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

/// A name that a query can call, with its checked body and its documentation.
pub struct Definition {
    pub signature: Signature,
    pub is_builtin: bool,
    /// Whether it is built in from a file of themes, which users are meant to copy.
    pub is_theme: bool,
    pub meaning: Cow<'static, str>,
    pub notes: &'static str,
    /// The text of the body or, for a primitive, a description of how it is computed.
    pub(super) source: Cow<'static, str>,
    /// The call that the benchmark measures. `None` means the name alone, with `white` if it takes a side.
    pub(super) example: Option<&'static str>,
    /// A game that shows the theme. It is `None` for a definition that is no theme, or that only helps to write themes.
    pub theme_example: Option<ThemeExample>,
    pub(super) code: Code,
}

/// A game in which a theme occurs.
#[derive(Clone, Copy, Debug)]
pub struct ThemeExample {
    /// The call of the theme that holds in the game.
    pub call: &'static str,
    /// The name of the game's source.
    pub title: &'static str,
    /// The game as comment lines: a FEN, unless it begins at the initial position, and then the moves.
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

/// The table that the `predicates` benchmark writes. Its columns are the name, the cycles and the share.
const MEASURED: &str = include_str!("library/measured.tsv");

/// The measured cost of a built-in position predicate, and the share of games in which it holds. No plan depends on
/// them, but a test holds the planner's estimates against them.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// The processor cycles per position, including the replay that the predicate needs.
    pub cycles: f64,
    /// The share of master games in which the example ever holds, from 0 to 1.
    pub share: f64,
}

/// The checked body of a definition, with what the checker learned about it.
pub struct Code {
    pub body: Body,
    pub result: Type,
    /// The depth to which the body nests, including the definitions that it calls.
    pub nesting: usize,
    /// The parameters whose text may be read as piece letters.
    pub letters: ParameterSet,
}

pub enum Body {
    Term(Term),
    /// A Rust function, for a built-in that parses its arguments or that the kernels compute directly.
    Primitive(Build),
}

/// A function that builds the value of a primitive from its arguments.
pub type Build = fn(&Call<'_>) -> Parsed<Value>;

/// The arguments and the context with which a primitive is called.
pub struct Call<'a> {
    /// One argument for each parameter, or more if the last parameter may be repeated.
    pub arguments: &'a [Argument],
    /// Expands the built-in predicate of the given name for the given side.
    pub predicate: &'a dyn Fn(&str, Color) -> Parsed<Expr>,
    /// Whether to keep what themes state about where their ideas begin. Only a worksheet needs that.
    pub keeps_ideas: bool,
    pub tablebases: Option<&'a Tablebases>,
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

    /// Returns the type that the reference shows for this definition.
    pub fn result_type(&self) -> ResultType {
        // A symmetry takes any condition, so it may need the game.
        if self.is_builtin && self.code.result == Type::LIKE_OPERAND {
            return ResultType::Trace;
        }
        self.code.result.result_type()
    }

    /// Returns the [`source`](Definition::source()) on one line.
    pub fn expression(&self) -> String {
        self.source.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Returns the text of the body with its original line breaks or, for a primitive, how it is computed.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Returns the call whose cost and share of games are measured.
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

    pub fn measured(&self) -> Option<Measured> {
        if !self.is_builtin {
            return None;
        }
        let row = MEASURED.lines().find_map(|line| line.strip_prefix(self.name())?.strip_prefix('\t'))?;
        let (cycles, share) = row.split_once('\t')?;
        Some(Measured { cycles: cycles.parse().ok()?, share: share.parse().ok()? })
    }

    /// Returns whether the reference gives this definition's cost and its share of games.
    pub fn is_measured(&self) -> bool {
        if self.is_theme {
            self.theme_example.is_some()
        } else {
            self.is_builtin
                && self.result_type() == ResultType::Position
                && !self.name().starts_with("mover_")
        }
    }
}

/// Prints only the signature. A derived `Debug` would print a definition once for each path of calls that reaches it.
impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature.text)
    }
}
