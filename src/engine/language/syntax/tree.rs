//! This module defines the syntax tree, which holds an expression as it was written.
//!
//! Its names are not resolved, and it has no type yet. Every node has a span, so that errors can point at the text.

use crate::language::diagnostic::TextSpan;

#[derive(Clone, Debug)]
pub struct Syntax {
    pub form: Form,
    pub span: TextSpan,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// An unquoted argument such as `white`, `B20-B99` or `>=`. It may name a parameter.
    Bare(String),
    /// The text of a quoted argument, without the quotes. It never names a parameter.
    Quoted(String),
    /// The opponent of a side: `enemy(side)`.
    Enemy(Box<Syntax>),
    /// A word that starts with a digit.
    Number(String),
    /// Squares, written as `d4`, `c3-f6` or a list in quotes.
    Squares(String),
    /// A parameter, or a call without parentheses.
    Name(String),
    Call {
        name: String,
        arguments: Vec<Syntax>,
    },
    /// A variable with its set and its condition: `x in SET: CONDITION`.
    Binding {
        variable: String,
        over: Box<Syntax>,
        body: Box<Syntax>,
    },
    Parentheses(Box<Syntax>),
    Prefix(Prefix, Box<Syntax>),
    /// Two or more operands that are joined by the same operator.
    Chain(Connective, Vec<Syntax>),
    /// A sum of numbers, or a set followed by the sets that are subtracted from it. The first sign is a plus.
    Sum(Vec<(Sign, Syntax)>),
    /// A comparison of two numbers. `op` is a word, like an argument of the kind `op`.
    Compare {
        left: Box<Syntax>,
        op: Box<Syntax>,
        right: Box<Syntax>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Complement,
    Minus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    Or,
    And,
    Union,
    Intersection,
    Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Plus,
    Minus,
}
