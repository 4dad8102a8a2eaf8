//! This module parses SQL, and checks and rewrites a statement before it is planned.
//!
//! These steps work on sqlparser's syntax tree, as they need what planning loses: how something was written, and the
//! clauses that DataFusion ignores.

mod dialect;
mod grouping_positions;
mod ignored;
pub mod limits;
mod literals;
pub mod merged_columns;
mod row_values;
pub mod statement;
mod tree;
