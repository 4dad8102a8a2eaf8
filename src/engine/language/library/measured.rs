//! Looks up the measured cost of a built-in position predicate, and the share of games in which it holds.
//!
//! The figures are for the reader of the reference. No query plan depends on them, but a test holds
//! the planner's estimates against them.

use crate::language::Definition;

/// The table that the `predicates` benchmark writes. Its columns are the name, the cycles and the share.
const TABLE: &str = include_str!("measured.tsv");

#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// The processor cycles per position, including the replay that the predicate needs.
    pub cycles: f64,
    /// The share of master games in which the example ever holds, from 0 to 1.
    pub share: f64,
}

impl Definition {
    pub fn measured(&self) -> Option<Measured> {
        if !self.is_builtin {
            return None;
        }
        let row = TABLE.lines().find_map(|line| line.strip_prefix(self.name())?.strip_prefix('\t'))?;
        let (cycles, share) = row.split_once('\t')?;
        Some(Measured { cycles: cycles.parse().ok()?, share: share.parse().ok()? })
    }
}
