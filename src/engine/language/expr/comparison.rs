//! This module defines the comparison of a whole number with a constant, such as `>= 3`.
//!
//! A [`Comparison`] also converts to a range, which is the form that header tests and bounds use.

use std::ops::RangeInclusive;

use crate::chess::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Keyword for Op {
    /// Longer spellings come before their prefixes, so that the first that fits is the right one.
    const ALL: &[(Op, &str)] = &[
        (Op::Equal, "=="),
        (Op::Unequal, "!="),
        (Op::AtMost, "<="),
        (Op::AtLeast, ">="),
        (Op::Equal, "="),
        (Op::Less, "<"),
        (Op::Greater, ">"),
    ];
}

impl Op {
    /// Returns the operator that means the same once the operands are exchanged.
    pub fn reversed(self) -> Op {
        match self {
            Op::Less => Op::Greater,
            Op::AtMost => Op::AtLeast,
            Op::Greater => Op::Less,
            Op::AtLeast => Op::AtMost,
            Op::Equal | Op::Unequal => self,
        }
    }
}

/// An operator with its right operand. A value passes if `value op bound` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub op: Op,
    pub bound: i64,
}

impl Comparison {
    pub fn new(op: Op, bound: i64) -> Comparison {
        Comparison { op, bound }
    }

    #[inline]
    pub fn holds(self, value: i64) -> bool {
        self.range().contains(&value) != (self.op == Op::Unequal)
    }

    /// Returns the values that pass or, for `!=`, the one value that fails.
    #[inline]
    pub fn range(self) -> RangeInclusive<i64> {
        match self.op {
            Op::Equal | Op::Unequal => self.bound..=self.bound,
            Op::Less => i64::MIN..=self.bound.saturating_sub(1),
            Op::AtMost => i64::MIN..=self.bound,
            Op::Greater => self.bound.saturating_add(1)..=i64::MAX,
            Op::AtLeast => self.bound..=i64::MAX,
        }
    }

    /// Returns a range that contains every value that passes.
    pub fn hull(self) -> RangeInclusive<i64> {
        if self.op == Op::Unequal { i64::MIN..=i64::MAX } else { self.range() }
    }

    /// Returns the comparison that `-x` passes exactly if `x` passes this one.
    pub fn negated_operand(self) -> Comparison {
        Comparison::new(self.op.reversed(), self.bound.saturating_neg())
    }
}
