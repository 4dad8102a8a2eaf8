//! This module defines [`Value`], the result of expanding a piece of query text: a condition, a set, a number, a
//! binding or a word.
//!
//! The expander passes values to definitions as their arguments. It measures each one as an [`Extent`], in order to
//! refuse a query that grows past the limits.

use super::{Binding, BoardTest, Expr, Level, Number, Quantity, Set, Subtree};

/// A piece of a query, with every definition in it expanded.
#[derive(Clone, Debug)]
pub enum Value {
    Condition {
        expr: Expr,
        /// Whether the user wrote every position term of `expr` under a `not`. Such a query draws a warning.
        only_negates: bool,
    },
    Set(Set),
    Number(Number),
    Binding(Binding),
    /// A keyword, a number or a text that is given as an argument, and has not been interpreted yet.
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

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Value {
        Value::Number(quantity.into())
    }
}

/// The number of operations in an expression tree, and the depth of the tree.
#[derive(Clone, Copy)]
pub struct Extent {
    pub operations: usize,
    pub depth: usize,
}

impl Extent {
    fn measure(tree: Subtree<'_>) -> Extent {
        // These two nodes only wrap a set, and the set already counts as the operation.
        let own = usize::from(!matches!(
            tree,
            Subtree::Condition(Expr::Board(BoardTest::Any(_))) | Subtree::Quantity(Quantity::Size(_))
        ));
        let mut extent = Extent { operations: own, depth: own };
        tree.for_each_child(|child| {
            let Extent { operations, depth } = Extent::measure(child);
            extent =
                Extent { operations: extent.operations + operations, depth: extent.depth.max(depth + own) };
        });
        extent
    }
}

impl Value {
    /// Measures the value, so that it can be checked against the limits of a query.
    pub fn extent(&self) -> Extent {
        match self {
            Value::Condition { expr, .. } | Value::Binding(Binding { body: expr, .. }) => {
                Extent::measure(Subtree::Condition(expr))
            }
            Value::Set(set) => Extent::measure(Subtree::Set(set)),
            Value::Number(number) => Extent::measure(Subtree::Number(number)),
            // A long text takes time to copy and to read.
            Value::Word(word) => Extent { operations: word.len() / 64, depth: 0 },
        }
    }

    /// Returns whether the value is a condition with a position term that no `not` covers.
    pub fn affirms(&self) -> bool {
        matches!(self, Value::Condition { expr, only_negates: false } if expr.level() == Level::Position)
    }
}
