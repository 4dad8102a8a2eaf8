//! An evaluation in which no division is undefined and no value is infinite or NaN.

mod evaluation;
mod operators;
mod search;

pub use evaluation::{entropy, score};
pub use operators::{Blockage, Constants, Value};
pub use search::{MAX_DEPTH, MAX_NODES, MAX_TREE_NODES, Node, Request, search};

#[cfg(test)]
mod tests;
