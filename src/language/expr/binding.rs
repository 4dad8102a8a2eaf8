//! Where variables occur.

use super::{Expr, Quantity, Set, Subtree, TimeOp, Variable};

impl Variable {
    /// The one to bind around `body`.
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

    /// Whether `tree` takes it no further than to a ply at a fixed distance, and only through the vector kernels.
    pub fn stays_in_lanes(self, tree: Subtree<'_>) -> bool {
        let is_of_lanes = match tree {
            Subtree::Condition(Expr::Time(TimeOp::Prev | TimeOp::Next, _)) => true,
            Subtree::Set(Set::At(other, _)) | Subtree::Quantity(Quantity::At(other, _)) => {
                other.offset().is_some()
            }
            Subtree::Set(Set::LegalTo(_)) => false,
            Subtree::Set(Set::Those(inner)) => inner.variable.stays_in_lanes(Subtree::Condition(&inner.body)),
            _ => !tree.reads_other_plies(),
        };
        if is_of_lanes {
            !tree.any_child(&mut |child| !self.stays_in_lanes(child))
        } else {
            !self.occurs_in(tree)
        }
    }
}
