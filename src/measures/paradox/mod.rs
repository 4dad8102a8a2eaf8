//! An evaluation in which no division is undefined and no value is infinite or NaN.

mod evaluation;
mod operators;
mod search;

pub use evaluation::{entropy, evaluate};
pub use operators::{Blockage, Constants, Evaluation};
pub use search::{MAX_DEPTH, MAX_NODES, MAX_TREE_NODES, SearchNode, SearchRequest, search};

#[cfg(test)]
mod tests;
