//! An expression as it was written. Its names are not resolved, and it has no type yet.

use crate::language::diagnostic::TextSpan;

#[derive(Clone, Debug)]
pub struct Syntax {
    pub form: Form,
    pub span: TextSpan,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// An argument such as `white`, `B20-B99` or `>=`. It may name a parameter.
    Bare(String),
    /// An argument in quotes, without them. It never names a parameter.
    Quoted(String),
    /// `enemy(side)`
    Enemy(Box<Syntax>),
    /// A word that starts with a digit.
    Number(String),
    /// `d4`, `c3-f6`, or a list in quotes.
    Squares(String),
    /// A parameter, or a call without parentheses.
    Name(String),
    Call {
        name: String,
        arguments: Vec<Syntax>,
    },
    /// `x in SET: CONDITION`
    Binding {
        variable: String,
        over: Box<Syntax>,
        body: Box<Syntax>,
    },
    Parentheses(Box<Syntax>),
    Prefix(Prefix, Box<Syntax>),
    /// Two or more operands.
    Chain(Connective, Vec<Syntax>),
    /// Of numbers; or a set, and those that are taken from it. The first sign is a plus.
    Sum(Vec<(Sign, Syntax)>),
    /// `op` is a word, as an argument of the kind `op` is.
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
