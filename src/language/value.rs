//! What a piece of query text stands for, once its definitions are expanded.

use super::{BoardTest, Expr, Level, Set, Tally};

#[derive(Clone, Debug)]
pub enum Value {
    Condition {
        expr: Expr,
        /// Every position term in it stands under a `not`.
        only_negates: bool,
    },
    Set(Set),
    /// A tally and a constant.
    Number(Tally, i64),
    /// `Count(P)`, which is yet to be compared.
    PlyCount(Expr),
    /// A keyword, number or text as an argument.
    Word(String),
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Value {
        Value::Condition { expr, only_negates: false }
    }
}

impl From<Set> for Value {
    fn from(set: Set) -> Value {
        Value::Set(set)
    }
}

/// How many operations a tree has, and how deep it is.
#[derive(Clone, Copy)]
pub struct Extent {
    pub operations: usize,
    pub depth: usize,
}

impl Extent {
    fn above(children: impl Iterator<Item = Extent>) -> Extent {
        children.fold(Extent { operations: 1, depth: 1 }, |sum, child| Extent {
            operations: sum.operations + child.operations,
            depth: sum.depth.max(child.depth + 1),
        })
    }

    fn of_set(set: &Set) -> Extent {
        Extent::above(set.children().iter().map(Extent::of_set))
    }

    fn of_tally(tally: &Tally) -> Extent {
        Extent::above(tally.iter().map(|(_, set)| Extent::of_set(set)))
    }

    fn of_expr(expr: &Expr) -> Extent {
        match expr {
            Expr::Board(BoardTest::Any(set)) => Extent::of_set(set),
            Expr::Board(BoardTest::Compare(tally, _)) => Extent::of_tally(tally),
            _ => Extent::above(expr.children().iter().map(Extent::of_expr)),
        }
    }
}

impl Value {
    pub fn extent(&self) -> Extent {
        match self {
            Value::Condition { expr, .. } | Value::PlyCount(expr) => Extent::of_expr(expr),
            Value::Set(set) => Extent::of_set(set),
            Value::Number(tally, _) => Extent::of_tally(tally),
            // A long text takes time to copy and to read.
            Value::Word(word) => Extent { operations: word.len() / 64, depth: 0 },
        }
    }

    /// Whether it is a position term that no `not` covers.
    pub fn affirms(&self) -> bool {
        matches!(self, Value::Condition { expr, only_negates: false } if expr.level() == Level::Position)
    }
}
