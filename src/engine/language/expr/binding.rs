//! Numbers the variables that `those` and `SomePiece` bind, and finds out where a variable is used.
//!
//! The kernels need the latter to choose between a loop inside the vector program and a separate run for each square.

use super::{Expr, Quantity, Set, Subtree, TimeOp, Variable};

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
    /// or at a fixed distance from it.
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
