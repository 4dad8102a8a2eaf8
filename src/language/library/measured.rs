//! What the built-in position predicates were measured to cost and to find.

use crate::language::Definition;

/// Written by the `predicates` benchmark: name, cycles, share.
const TABLE: &str = include_str!("measured.tsv");

#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// Processor cycles a position, with the replay that it needs.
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
