//! This module holds an evaluation in which no division is undefined and no value is infinite or NaN.
//!
//! [`evaluate`] scores one position, and [`search()`] runs alpha-beta over that score. The search gives an
//! [`Evaluation`] for each node, which also says where it stopped and why, so that a caller can resume there.
//! [`Constants`] holds the tunable numbers. The operators bear the names that `docs/paradox.md` defines.

mod evaluation;
mod operators;
mod search;

pub use evaluation::{entropy, evaluate};
pub use operators::{Blockage, Constants, Evaluation};
pub use search::{MAX_DEPTH, MAX_NODES, MAX_TREE_NODES, SearchNode, SearchRequest, search};

#[cfg(test)]
mod tests;
