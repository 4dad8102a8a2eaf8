//! This module walks an expression tree through its conditions, sets and numbers alike.
//!
//! The three types contain each other, so an analysis of one must descend through all. [`Subtree`] gives them one
//! traversal. Its own matches have no wildcard arm, so that the compiler points at them when a variant is added.
//! The walks that find where a [`Variable`] is used are here too.

use super::{Binding, BoardTest, Expr, Number, Quantity, Set, TimeOp, Variable};

/// A reference to a node of any type in an expression tree.
#[derive(Clone, Copy)]
pub enum Subtree<'a> {
    Condition(&'a Expr),
    Set(&'a Set),
    Number(&'a Number),
    Quantity(&'a Quantity),
}

#[deny(clippy::wildcard_enum_match_arm)]
impl<'a> Subtree<'a> {
    /// Returns whether a direct child passes `test`, and stops at the first that does.
    pub fn any_child(self, test: &mut dyn FnMut(Subtree<'a>) -> bool) -> bool {
        if let Some(Binding { over, body, .. }) = self.binding() {
            return test(Subtree::Set(over)) || test(Subtree::Condition(body));
        }
        match self {
            Subtree::Condition(Expr::Board(BoardTest::Any(set))) | Subtree::Quantity(Quantity::Size(set)) => {
                test(Subtree::Set(set))
            }
            Subtree::Condition(Expr::Board(BoardTest::Compare(tally, _))) => {
                tally.iter().any(|(_, set)| test(Subtree::Set(set)))
            }
            Subtree::Condition(Expr::Compare(number, _))
            | Subtree::Quantity(Quantity::At(_, number) | Quantity::Max(number)) => {
                test(Subtree::Number(number))
            }
            Subtree::Condition(expr) => expr.children().iter().any(|child| test(Subtree::Condition(child))),
            Subtree::Set(Set::When(expr)) => test(Subtree::Condition(expr)),
            Subtree::Set(set) => set.children().iter().any(|child| test(Subtree::Set(child))),
            Subtree::Number(number) => {
                number.terms.iter().any(|(_, quantity)| test(Subtree::Quantity(quantity)))
            }
            Subtree::Quantity(Quantity::Product(a, b) | Quantity::Arithmetic(_, a, b)) => {
                test(Subtree::Number(a)) || test(Subtree::Number(b))
            }
            Subtree::Quantity(Quantity::OfPlies(_, expr)) => test(Subtree::Condition(expr)),
            Subtree::Quantity(
                Quantity::LegalMoves
                | Quantity::Distance(_)
                | Quantity::Header(_)
                | Quantity::Probe(..)
                | Quantity::Column(_)
                | Quantity::Fraction(_),
            ) => false,
        }
    }

    pub fn for_each_child(self, mut visit: impl FnMut(Subtree<'a>)) {
        self.any_child(&mut |child| {
            visit(child);
            false
        });
    }

    /// Calls `visit` on this node and then on all its descendants.
    pub fn visit(self, visit: &mut dyn FnMut(Subtree<'a>)) {
        visit(self);
        self.for_each_child(|child| child.visit(visit));
    }

    /// Returns whether this node or any of its descendants passes `test`.
    pub fn has(self, test: &dyn Fn(Subtree<'a>) -> bool) -> bool {
        test(self) || self.any_child(&mut |child| child.has(test))
    }

    pub fn binding(self) -> Option<&'a Binding> {
        if let Subtree::Condition(Expr::SomePiece(binding)) | Subtree::Set(Set::Those(binding)) = self {
            Some(binding)
        } else {
            None
        }
    }

    /// Returns whether this node's own operation reads other plies. Its children are not considered.
    pub fn reads_other_plies(self) -> bool {
        match self {
            Subtree::Condition(expr) => match expr {
                Expr::Ever(_) | Expr::Count(..) | Expr::Time(..) | Expr::SomePiece(_) | Expr::AnyLine(_) => {
                    true
                }
                Expr::Constant(_)
                | Expr::Not(_)
                | Expr::And(_)
                | Expr::Or(_)
                | Expr::Header(_)
                | Expr::Board(_)
                | Expr::Fact(_)
                | Expr::Compare(..) => false,
            },
            Subtree::Set(set) => match set {
                Set::At(..) | Set::Trail(_) | Set::Followed(_) | Set::Origin => true,
                Set::Pieces(_)
                | Set::Squares(_)
                | Set::Fixed(_)
                | Set::Not(_)
                | Set::And(_)
                | Set::Or(_)
                | Set::Step(..)
                | Set::Slide(..)
                | Set::Attacks(_)
                | Set::Moved(_)
                | Set::Variable(_)
                | Set::Those(_)
                | Set::When(_)
                | Set::LegalFrom
                | Set::LegalTo(_) => false,
            },
            Subtree::Number(_) => false,
            Subtree::Quantity(quantity) => match quantity {
                Quantity::At(..) | Quantity::OfPlies(..) | Quantity::Max(_) => true,
                Quantity::Size(_)
                | Quantity::LegalMoves
                | Quantity::Distance(_)
                | Quantity::Header(_)
                | Quantity::Product(..)
                | Quantity::Probe(..)
                | Quantity::Column(_)
                | Quantity::Fraction(_)
                | Quantity::Arithmetic(..) => false,
            },
        }
    }

    /// Returns whether the tree uses a variable that is bound outside it.
    pub fn has_free_variable(self) -> bool {
        fn has_free(tree: Subtree<'_>, bound: &[Variable]) -> bool {
            match (tree, tree.binding()) {
                (Subtree::Set(Set::Variable(variable)), _) => !bound.contains(variable),
                (_, Some(binding)) => {
                    has_free(Subtree::Set(&binding.over), bound)
                        || has_free(Subtree::Condition(&binding.body), &[bound, &[binding.variable]].concat())
                }
                _ => tree.any_child(&mut |child| has_free(child, bound)),
            }
        }
        has_free(self, &[])
    }

    /// Returns whether a single board, without its game, is enough to evaluate the tree.
    pub fn fits_a_board(self) -> bool {
        !self.has(&|tree| {
            tree.reads_other_plies()
                || matches!(
                    tree,
                    Subtree::Condition(Expr::Header(_))
                        | Subtree::Quantity(Quantity::Header(_) | Quantity::Column(_))
                )
                || matches!(tree, Subtree::Condition(Expr::Fact(fact)) if !fact.fits_a_board())
        })
    }
}

impl Variable {
    /// Returns the variable to bind around `body`. Its number is one more than that of any variable bound inside.
    pub fn around(body: &Expr) -> Variable {
        let mut highest = 0;
        Subtree::Condition(body).visit(&mut |tree| {
            if let Some(binding) = tree.binding() {
                highest = highest.max(binding.variable.0);
            }
        });
        Variable(highest + 1)
    }

    pub fn occurs_in(self, tree: Subtree<'_>) -> bool {
        tree.has(&|inner| matches!(inner, Subtree::Set(Set::Variable(variable)) if *variable == self))
    }

    /// Returns whether `tree` uses the variable only in operations of the vector kernels, and only at the current ply
    /// or at a fixed distance from it. Its binder can then be a loop inside the vector program.
    pub fn stays_in_lanes(self, tree: Subtree<'_>) -> bool {
        let is_vectorised = match tree {
            Subtree::Condition(Expr::Time(TimeOp::Prev | TimeOp::Next, _)) => true,
            Subtree::Set(Set::At(other, _)) | Subtree::Quantity(Quantity::At(other, _)) => {
                other.offset().is_some()
            }
            Subtree::Set(Set::LegalTo(_)) => false,
            Subtree::Set(Set::Those(inner)) => inner.variable.stays_in_lanes(Subtree::Condition(&inner.body)),
            _ => !tree.reads_other_plies(),
        };
        if is_vectorised {
            !tree.any_child(&mut |child| !self.stays_in_lanes(child))
        } else {
            !self.occurs_in(tree)
        }
    }
}
