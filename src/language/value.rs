//! What a piece of query text stands for, once its definitions are expanded.

use super::{Binding, BoardTest, Expr, Level, Number, Quantity, Set, Subtree};

#[derive(Clone, Debug)]
pub enum Value {
    Condition {
        expr: Expr,
        /// Every position term in it stands under a `not`.
        only_negates: bool,
    },
    Set(Set),
    Number(Number),
    Binding(Binding),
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

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Value {
        Value::Number(quantity.into())
    }
}

/// How many operations a tree has, and how deep it is.
#[derive(Clone, Copy)]
pub struct Extent {
    pub operations: usize,
    pub depth: usize,
}

impl Extent {
    fn of(tree: Subtree<'_>) -> Extent {
        // These only hold a set, which is the operation.
        let own = usize::from(!matches!(
            tree,
            Subtree::Condition(Expr::Board(BoardTest::Any(_))) | Subtree::Quantity(Quantity::Size(_))
        ));
        let mut extent = Extent { operations: own, depth: own };
        tree.for_each_child(|child| {
            let Extent { operations, depth } = Extent::of(child);
            extent =
                Extent { operations: extent.operations + operations, depth: extent.depth.max(depth + own) };
        });
        extent
    }
}

impl Value {
    pub fn extent(&self) -> Extent {
        match self {
            Value::Condition { expr, .. } | Value::Binding(Binding { body: expr, .. }) => {
                Extent::of(Subtree::Condition(expr))
            }
            Value::Set(set) => Extent::of(Subtree::Set(set)),
            Value::Number(number) => Extent::of(Subtree::Number(number)),
            // A long text takes time to copy and to read.
            Value::Word(word) => Extent { operations: word.len() / 64, depth: 0 },
        }
    }

    /// Whether it is a position term that no `not` covers.
    pub fn affirms(&self) -> bool {
        matches!(self, Value::Condition { expr, only_negates: false } if expr.level() == Level::Position)
    }
}
